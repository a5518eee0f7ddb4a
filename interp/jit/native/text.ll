; Text.

define i64 @order_of_texts(ptr %a, ptr %b) nounwind {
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
  %a.state = call ptr @at(ptr %a, i64 ${text_state})
  %b.state = call ptr @at(ptr %b, i64 ${text_state})
  %a.bits = ptrtoint ptr %a.state to i64
  %b.bits = ptrtoint ptr %b.state to i64
  %common = and i64 %a.bits, %b.bits
  %ascii = and i64 %common, ${text_is_ascii}
  %both.ascii = icmp ne i64 %ascii, 0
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

define ptr @decimal_text(i64 %number) nounwind {
entry:
  %digits = alloca [24 x i8]
  %negative = icmp slt i64 %number, 0
  %opposite = sub i64 0, %number
  %magnitude = select i1 %negative, i64 %opposite, i64 %number
  br label %digit
digit:
  %rest = phi i64 [%magnitude, %entry], [%tens, %digit]
  %end = phi i64 [24, %entry], [%start, %digit]
  %tens = udiv i64 %rest, 10
  %units = urem i64 %rest, 10
  %small = trunc i64 %units to i8
  %code = add i8 %small, 48
  %start = add i64 %end, -1
  %code.at = getelementptr i8, ptr %digits, i64 %start
  store i8 %code, ptr %code.at
  %more = icmp ne i64 %tens, 0
  br i1 %more, label %digit, label %sign
sign:
  %sign.at = getelementptr i8, ptr %code.at, i64 -1
  store i8 45, ptr %sign.at
  %extra = sext i1 %negative to i64
  %first = add i64 %start, %extra
  %length = sub i64 24, %first
  %text = call ptr @PyUnicode_New(i64 %length, i32 127)
  %failed = icmp eq ptr %text, null
  br i1 %failed, label %done, label %copy
copy:
  %data = getelementptr i8, ptr %text, i64 ${ascii_data}
  %source = getelementptr i8, ptr %digits, i64 %first
  call ptr @memmove(ptr %data, ptr %source, i64 %length)
  br label %done
done:
  ret ptr %text
}
