; Allocating texts in ASCII. CPython takes longer to make and free a short one than to fill it, so dead ones of each
; capacity are kept as spares. A spare's hash is the next spare, and its count is how many there are from it on.

define internal i1 @is_short_text(i64 %length) alwaysinline {
  %beyond.one = add i64 %length, -1
  %is.short = icmp ult i64 %beyond.one, ${longest_spare_text}
  ret i1 %is.short
}

; The longest text that fits the block of one of this length (see `block_slack` in cpython.py).
define internal i64 @text_capacity(i64 %length) alwaysinline {
  %last = add i64 %length, ${ascii_data}
  %slack = load i64, ptr ${slack}
  %rounded = or i64 %last, %slack
  %capacity = sub i64 %rounded, ${ascii_data}
  ret i64 %capacity
}

; Gives a text a length within its capacity. It forgets its hash.
define internal void @resize_text(ptr %text, i64 %length) alwaysinline {
  %length.at = getelementptr i8, ptr %text, i64 16
  store i64 %length, ptr %length.at
  %hash.at = getelementptr i8, ptr %text, i64 ${text_hash}
  store i64 -1, ptr %hash.at
  %bytes = getelementptr i8, ptr %text, i64 ${ascii_data}
  %end = getelementptr i8, ptr %bytes, i64 %length
  store i8 0, ptr %end
  ret void
}

; Whether it is a short one in ASCII that is not interned, and has no copy in wide characters.
define internal i1 @is_reusable_text(ptr %text) alwaysinline {
  %length = call i64 @length_of(ptr %text)
  %is.short = call i1 @is_short_text(i64 %length)
  %state.at = getelementptr i8, ptr %text, i64 ${text_state}
  %state = load i8, ptr %state.at
  %is.plain = icmp eq i8 %state, ${plain_text_state}
  %wide = call ptr @at(ptr %state.at, i64 8)
  %is.set = icmp ne ptr %wide, null
  %has.copy = select i1 ${text_has_wide_copy}, i1 %is.set, i1 false
  %may.do = and i1 %is.short, %is.plain
  %will.do = select i1 %has.copy, i1 false, i1 %may.do
  ret i1 %will.do
}

; A text whose characters are still to be written, or null.
define internal ptr @new_ascii(i64 %length) alwaysinline {
entry:
  %is.short = call i1 @is_short_text(i64 %length)
  br i1 %is.short, label %look, label %make
look:
  %capacity = call i64 @text_capacity(i64 %length)
  %row = getelementptr ptr, ptr ${spare_texts}, i64 %capacity
  %spare = load ptr, ptr %row
  %none = icmp eq ptr %spare, null
  br i1 %none, label %make, label %take
take:
  %hash.at = getelementptr i8, ptr %spare, i64 ${text_hash}
  %others = load ptr, ptr %hash.at
  store ptr %others, ptr %row
  call void @resize_text(ptr %spare, i64 %length)
  store i64 1, ptr %spare
  ret ptr %spare
make:
  %made = call ptr @PyUnicode_New(i64 %length, i32 127)
  ret ptr %made
}

; Whether a dead text has become a spare.
define internal i1 @spare_text(ptr %text) alwaysinline {
entry:
  %will.do = call i1 @is_reusable_text(ptr %text)
  br i1 %will.do, label %look, label %no
look:
  %length = call i64 @length_of(ptr %text)
  %capacity = call i64 @text_capacity(i64 %length)
  %row = getelementptr ptr, ptr ${spare_texts}, i64 %capacity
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

; `deallocate`, for what is known to be a text.
define void @deallocate_text(ptr %text) nounwind {
  %is.spared = call i1 @spare_text(ptr %text)
  br i1 %is.spared, label %done, label %free, !prof !1
free:
  tail call void @deallocate(ptr %text)
  ret void
done:
  ret void
}
