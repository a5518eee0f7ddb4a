; Allocating texts in ASCII. CPython takes longer to make and free a short one than to fill it, so dead ones of each
; length are kept as spares. A spare's hash is the next spare, and its count is how many there are from it on.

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
