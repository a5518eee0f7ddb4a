; Text.

define internal i1 @are_ascii(ptr %a, ptr %b) alwaysinline {
  %a.state = call ptr @at(ptr %a, i64 ${text_state})
  %b.state = call ptr @at(ptr %b, i64 ${text_state})
  %a.bits = ptrtoint ptr %a.state to i64
  %b.bits = ptrtoint ptr %b.state to i64
  %common = and i64 %a.bits, %b.bits
  %ascii = and i64 %common, ${text_is_ascii}
  %both = icmp ne i64 %ascii, 0
  ret i1 %both
}

; Most texts in ASCII differ in their first byte, which is zero in an empty one.
define i64 @order_of_texts(ptr %a, ptr %b) nounwind {
  %both.ascii = call i1 @are_ascii(ptr %a, ptr %b)
  br i1 %both.ascii, label %first, label %whole
first:
  %a.data = getelementptr i8, ptr %a, i64 ${ascii_data}
  %b.data = getelementptr i8, ptr %b, i64 ${ascii_data}
  %a.first = load i8, ptr %a.data
  %b.first = load i8, ptr %b.data
  %difference = sub i8 %a.first, %b.first
  %differ = icmp ne i8 %difference, 0
  %identical = icmp eq ptr %a, %b
  %is.settled = or i1 %differ, %identical
  br i1 %is.settled, label %settled, label %whole
settled:
  %sign = sext i8 %difference to i64
  ret i64 %sign
whole:
  %order = call i32 @PyUnicode_Compare(ptr %a, ptr %b)
  %wide = sext i32 %order to i64
  ret i64 %wide
}

define i1 @same_text(ptr %a, ptr %b) nounwind {
  %identical = icmp eq ptr %a, %b
  br i1 %identical, label %yes, label %lengths
lengths:
  %a.length = call ptr @at(ptr %a, i64 16)
  %b.length = call ptr @at(ptr %b, i64 16)
  %as.long = icmp eq ptr %a.length, %b.length
  br i1 %as.long, label %contents, label %no
contents:
  %both.ascii = call i1 @are_ascii(ptr %a, ptr %b)
  br i1 %both.ascii, label %bytes, label %characters
bytes:
  %a.data = getelementptr i8, ptr %a, i64 ${ascii_data}
  %b.data = getelementptr i8, ptr %b, i64 ${ascii_data}
  %size = ptrtoint ptr %a.length to i64
  %difference = call i32 @memcmp(ptr %a.data, ptr %b.data, i64 %size)
  %same = icmp eq i32 %difference, 0
  ret i1 %same
characters:
  %order = call i32 @PyUnicode_Compare(ptr %a, ptr %b)
  %equal = icmp eq i32 %order, 0
  ret i1 %equal
yes:
  ret i1 true
no:
  ret i1 false
}

define i64 @text_hash(ptr %text) nounwind {
  %hash.at = getelementptr i8, ptr %text, i64 ${text_hash}
  %hash = load i64, ptr %hash.at
  %unknown = icmp eq i64 %hash, -1
  br i1 %unknown, label %compute, label %done
compute:
  %computed = tail call i64 @PyObject_Hash(ptr %text)
  ret i64 %computed
done:
  ret i64 %hash
}

define ptr @character(i64 %code) nounwind {
  %is.ascii = icmp ult i64 %code, 128
  br i1 %is.ascii, label %listed, label %other
listed:
  %text.at = getelementptr ptr, ptr ${ascii_characters}, i64 %code
  %text = load ptr, ptr %text.at
  call void @retain(ptr %text)
  ret ptr %text
other:
  %is.valid = icmp ult i64 %code, 1114112
  %valid = select i1 %is.valid, i64 %code, i64 -1
  %narrow = trunc i64 %valid to i32
  %made = tail call ptr @PyUnicode_FromOrdinal(i32 %narrow)
  ret ptr %made
}

define ptr @text_of(ptr %array, i64 %start, i64 %count) nounwind {
entry:
  %made = call ptr @new_ascii(i64 %count)
  %items = call ptr @at(ptr %array, i64 24)
  %codes = getelementptr i64, ptr %items, i64 %start
  %data = getelementptr i8, ptr %made, i64 ${ascii_data}
  %failed = icmp eq ptr %made, null
  br i1 %failed, label %done, label %test
test:
  %i = phi i64 [0, %entry], [%i.next, %copy]
  %more = icmp slt i64 %i, %count
  br i1 %more, label %copy, label %done
copy:
  %code.at = getelementptr i64, ptr %codes, i64 %i
  %code = load i8, ptr %code.at
  %byte.at = getelementptr i8, ptr %data, i64 %i
  store i8 %code, ptr %byte.at
  %i.next = add i64 %i, 1
  br label %test
done:
  ret ptr %made
}

define internal i64 @magnitude(i64 %number) alwaysinline {
  %negative = icmp slt i64 %number, 0
  %opposite = sub i64 0, %number
  %magnitude = select i1 %negative, i64 %opposite, i64 %number
  ret i64 %magnitude
}

define internal i1 @is_number(i64 %numbers, i64 %index) alwaysinline {
  %shifted = lshr i64 %numbers, %index
  %bit = trunc i64 %shifted to i1
  ret i1 %bit
}

; Joins one part or more. Each is a text or, if its bit in `numbers` is set, an integer to write in decimal.
define ptr @join_texts(ptr %parts, i64 %count, i64 %numbers) nounwind {
entry:
  br label %measure
measure:
  %i = phi i64 [0, %entry], [%i.next, %measured]
  %before = phi i64 [0, %entry], [%length, %measured]
  %part.at = getelementptr i64, ptr %parts, i64 %i
  %word = load i64, ptr %part.at
  %is.number = call i1 @is_number(i64 %numbers, i64 %i)
  br i1 %is.number, label %number, label %text
number:
  %size = call i64 @magnitude(i64 %word)
  %sign = lshr i64 %word, 63
  br label %count.digit
count.digit:
  %uncounted = phi i64 [%size, %number], [%fewer, %count.digit]
  %counted = phi i64 [%sign, %number], [%digits, %count.digit]
  %fewer = udiv i64 %uncounted, 10
  %digits = add i64 %counted, 1
  %has.more = icmp ugt i64 %uncounted, 9
  br i1 %has.more, label %count.digit, label %measured
text:
  %part = inttoptr i64 %word to ptr
  %characters.at = getelementptr i8, ptr %part, i64 16
  %characters = load i64, ptr %characters.at
  %state.at = getelementptr i8, ptr %part, i64 ${text_state}
  %state = load i8, ptr %state.at
  %ascii = and i8 %state, ${text_is_ascii}
  %is.ascii = icmp ne i8 %ascii, 0
  br i1 %is.ascii, label %measured, label %wide
wide:
  %joined = tail call ptr @join_wide_texts(ptr %parts, i64 %count, i64 %numbers)
  ret ptr %joined
measured:
  %added = phi i64 [%digits, %count.digit], [%characters, %text]
  %length = add i64 %before, %added
  %i.next = add i64 %i, 1
  %all.measured = icmp eq i64 %i.next, %count
  br i1 %all.measured, label %make, label %measure
make:
  %made = call ptr @new_ascii(i64 %length)
  %data = getelementptr i8, ptr %made, i64 ${ascii_data}
  %limit = getelementptr i8, ptr %data, i64 %length
  %failed = icmp eq ptr %made, null
  br i1 %failed, label %done, label %write
write:
  %left = phi i64 [%count, %make], [%j, %written]
  %end = phi ptr [%limit, %make], [%start, %written]
  %j = add i64 %left, -1
  %next.at = getelementptr i64, ptr %parts, i64 %j
  %next = load i64, ptr %next.at
  %next.size = call i64 @magnitude(i64 %next)
  %next.is.number = call i1 @is_number(i64 %numbers, i64 %j)
  br i1 %next.is.number, label %write.digit, label %copy
write.digit:
  %rest = phi i64 [%next.size, %write], [%tens, %write.digit]
  %after = phi ptr [%end, %write], [%digit.at, %write.digit]
  %tens = udiv i64 %rest, 10
  %units = urem i64 %rest, 10
  %small = trunc i64 %units to i8
  %digit = add i8 %small, 48
  %digit.at = getelementptr i8, ptr %after, i64 -1
  store i8 %digit, ptr %digit.at
  %more = icmp ne i64 %tens, 0
  br i1 %more, label %write.digit, label %unsigned
unsigned:
  %negative = icmp slt i64 %next, 0
  br i1 %negative, label %minus, label %written
minus:
  %minus.at = getelementptr i8, ptr %digit.at, i64 -1
  store i8 45, ptr %minus.at
  br label %written
copy:
  %source = inttoptr i64 %next to ptr
  %bytes.at = getelementptr i8, ptr %source, i64 16
  %bytes = load i64, ptr %bytes.at
  %back = sub i64 0, %bytes
  %target = getelementptr i8, ptr %end, i64 %back
  %source.data = getelementptr i8, ptr %source, i64 ${ascii_data}
  call ptr @memmove(ptr %target, ptr %source.data, i64 %bytes)
  br label %written
written:
  %start = phi ptr [%digit.at, %unsigned], [%minus.at, %minus], [%target, %copy]
  %all.written = icmp eq i64 %j, 0
  br i1 %all.written, label %done, label %write
done:
  ret ptr %made
}

; The same beyond ASCII: the first part, joined to all the others.
define internal ptr @join_wide_texts(ptr %parts, i64 %count, i64 %numbers) nounwind noinline {
entry:
  %is.one = icmp eq i64 %count, 1
  br i1 %is.one, label %one, label %first
one:
  %only = load ptr, ptr %parts
  call void @retain(ptr %only)
  ret ptr %only
first:
  %head = call ptr @join_texts(ptr %parts, i64 1, i64 %numbers)
  %no.head = icmp eq ptr %head, null
  br i1 %no.head, label %done, label %others
others:
  %later = getelementptr i64, ptr %parts, i64 1
  %fewer = add i64 %count, -1
  %later.numbers = lshr i64 %numbers, 1
  %tail = call ptr @join_texts(ptr %later, i64 %fewer, i64 %later.numbers)
  %no.tail = icmp eq ptr %tail, null
  br i1 %no.tail, label %done, label %join
join:
  %joined = call ptr @PyUnicode_Concat(ptr %head, ptr %tail)
  call void @release(ptr %tail)
  br label %done
done:
  %result = phi ptr [null, %first], [null, %others], [%joined, %join]
  call void @release(ptr %head)
  ret ptr %result
}
