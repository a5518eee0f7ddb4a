; Making texts in ASCII. CPython takes longer to make and free a short one than to fill it, so dead ones of each
; length are kept as spares. A spare's hash is the next spare, and its count is how many there are from it on.

declare ptr @PyUnicode_Substring(ptr, i64, i64)
declare ptr @PyUnicode_Split(ptr, ptr, i64)

define internal i1 @is_short_text(i64 %length) alwaysinline {
  %beyond.one = add i64 %length, -1
  %is.short = icmp ult i64 %beyond.one, ${longest_spare_text}
  ret i1 %is.short
}

; A text whose characters are still to be written, or null.
define internal ptr @new_ascii(i64 %length) alwaysinline {
entry:
  %is.short = call i1 @is_short_text(i64 %length)
  br i1 %is.short, label %look, label %make
look:
  %row = getelementptr ptr, ptr ${spare_texts}, i64 %length
  %spare = load ptr, ptr %row
  %none = icmp eq ptr %spare, null
  br i1 %none, label %make, label %take
take:
  %hash.at = getelementptr i8, ptr %spare, i64 ${text_hash}
  %others = load ptr, ptr %hash.at
  store ptr %others, ptr %row
  store i64 -1, ptr %hash.at
  store i64 1, ptr %spare
  ret ptr %spare
make:
  %made = call ptr @PyUnicode_New(i64 %length, i32 127)
  ret ptr %made
}

; Whether a dead text has become a spare. One that is interned, or has a copy in wide characters, does not.
define internal i1 @spare_text(ptr %text) alwaysinline {
entry:
  %length.at = getelementptr i8, ptr %text, i64 16
  %length = load i64, ptr %length.at
  %is.short = call i1 @is_short_text(i64 %length)
  %state.at = getelementptr i8, ptr %text, i64 ${text_state}
  %state = load i8, ptr %state.at
  %is.plain = icmp eq i8 %state, ${plain_text_state}
  %wide = call ptr @at(ptr %state.at, i64 8)
  %is.set = icmp ne ptr %wide, null
  %has.copy = select i1 ${text_has_wide_copy}, i1 %is.set, i1 false
  %may.do = and i1 %is.short, %is.plain
  %will.do = select i1 %has.copy, i1 false, i1 %may.do
  br i1 %will.do, label %look, label %no
look:
  %row = getelementptr ptr, ptr ${spare_texts}, i64 %length
  %first = load ptr, ptr %row
  %none = icmp eq ptr %first, null
  br i1 %none, label %keep, label %measure
measure:
  %count = load i64, ptr %first
  %has.room = icmp ult i64 %count, ${most_spare_texts}
  br i1 %has.room, label %keep, label %no
keep:
  %others = phi i64 [0, %look], [%count, %measure]
  %more = add i64 %others, 1
  store i64 %more, ptr %text
  %hash.at = getelementptr i8, ptr %text, i64 ${text_hash}
  store ptr %first, ptr %hash.at
  store ptr %text, ptr %row
  ret i1 true
no:
  ret i1 false
}

; The text of some bytes of ASCII, or null.
define internal ptr @piece(ptr %bytes, i64 %length) nounwind {
entry:
  %is.one = icmp eq i64 %length, 1
  br i1 %is.one, label %one, label %make
one:
  %byte = load i8, ptr %bytes
  %code = zext i8 %byte to i64
  %listed = tail call ptr @character(i64 %code)
  ret ptr %listed
make:
  %made = call ptr @new_ascii(i64 %length)
  %failed = icmp eq ptr %made, null
  br i1 %failed, label %done, label %copy
copy:
  %data = getelementptr i8, ptr %made, i64 ${ascii_data}
  call ptr @memmove(ptr %data, ptr %bytes, i64 %length)
  br label %done
done:
  ret ptr %made
}

; `text[start:end]`, where neither bound is negative.
define ptr @substring(ptr %text, i64 %start, i64 %end) nounwind {
entry:
  %whole.at = getelementptr i8, ptr %text, i64 16
  %whole = load i64, ptr %whole.at
  %is.past = icmp sgt i64 %end, %whole
  %last = select i1 %is.past, i64 %whole, i64 %end
  %length = sub i64 %last, %start
  %is.short = call i1 @is_short_text(i64 %length)
  %is.ascii = call i1 @are_ascii(ptr %text, ptr %text)
  %is.usual = and i1 %is.short, %is.ascii
  br i1 %is.usual, label %usual, label %other
usual:
  %data = getelementptr i8, ptr %text, i64 ${ascii_data}
  %bytes = getelementptr i8, ptr %data, i64 %start
  %piece = tail call ptr @piece(ptr %bytes, i64 %length)
  ret ptr %piece
other:
  %made = tail call ptr @PyUnicode_Substring(ptr %text, i64 %start, i64 %end)
  ret ptr %made
}

; `text.split(delimiter)`. It reads the text twice, which pays only while spares can serve for the pieces.
define ptr @split_text(ptr %text, ptr %delimiter) nounwind {
entry:
  %width = call ptr @at(ptr %delimiter, i64 16)
  %is.one = icmp eq ptr %width, inttoptr (i64 1 to ptr)
  %are.ascii = call i1 @are_ascii(ptr %text, ptr %delimiter)
  %length.at = getelementptr i8, ptr %text, i64 16
  %length = load i64, ptr %length.at
  %is.modest = icmp ule i64 %length, ${spare_characters}
  %is.simple = and i1 %is.one, %are.ascii
  %is.usual = and i1 %is.simple, %is.modest
  br i1 %is.usual, label %usual, label %other
other:
  %made = tail call ptr @PyUnicode_Split(ptr %text, ptr %delimiter, i64 -1)
  ret ptr %made
usual:
  %mark.at = getelementptr i8, ptr %delimiter, i64 ${ascii_data}
  %mark = load i8, ptr %mark.at
  %data = getelementptr i8, ptr %text, i64 ${ascii_data}
  %limit = getelementptr i8, ptr %data, i64 %length
  br label %count
count:
  %counted.to = phi ptr [%data, %usual], [%counted.next, %compare]
  %pieces = phi i64 [1, %usual], [%pieces.next, %compare]
  %all.counted = icmp eq ptr %counted.to, %limit
  br i1 %all.counted, label %make, label %compare
compare:
  %byte = load i8, ptr %counted.to
  %is.mark = icmp eq i8 %byte, %mark
  %one.more = zext i1 %is.mark to i64
  %pieces.next = add i64 %pieces, %one.more
  %counted.next = getelementptr i8, ptr %counted.to, i64 1
  br label %count
make:
  %list = call ptr @new_objects(ptr ${one_none}, i64 %pieces)
  %no.list = icmp eq ptr %list, null
  br i1 %no.list, label %failed, label %start
start:
  %items = call ptr @at(ptr %list, i64 24)
  br label %next
next:
  %place = phi ptr [%items, %start], [%place.next, %store]
  %from = phi ptr [%data, %start], [%to.next, %store]
  br label %scan
scan:
  %to = phi ptr [%from, %next], [%to.next, %scan]
  %to.next = getelementptr i8, ptr %to, i64 1
  %seen = load i8, ptr %to  ; a zero follows the last character
  %is.found = icmp eq i8 %seen, %mark
  %is.last = icmp eq ptr %to, %limit
  %stops = or i1 %is.found, %is.last
  br i1 %stops, label %cut, label %scan
cut:
  %from.word = ptrtoint ptr %from to i64
  %to.word = ptrtoint ptr %to to i64
  %size = sub i64 %to.word, %from.word
  %piece = call ptr @piece(ptr %from, i64 %size)
  %no.piece = icmp eq ptr %piece, null
  br i1 %no.piece, label %failed, label %store
store:
  store ptr %piece, ptr %place
  call i1 @drop(ptr ${none})
  %place.next = getelementptr ptr, ptr %place, i64 1
  br i1 %is.last, label %done, label %next
done:
  ret ptr %list
failed:
  call void @release(ptr %list)
  ret ptr null
}
