; Boxes and classes. Dead floats, and integers of one, two and three digits, are kept on four lists of spares.
; A spare's third word is the next spare, and its count is how many there are from it on.

; A tag of -1 asks for a tuple of that length.
define ptr @box(i64 %word, i64 %tag) nounwind {
entry:
  switch i64 %tag, label %other [i64 1, label %int  i64 2, label %float]
int:
  %an.int = tail call ptr @box_integer(i64 %word)
  ret ptr %an.int
float:
  %a.float = tail call ptr @box_float(i64 %word)
  ret ptr %a.float
other:
  %made = tail call ptr @new_box(i64 %word, i64 %tag)
  ret ptr %made
}

define internal ptr @take_number(ptr %list, ptr %spare, i64 %third) alwaysinline {
  %third.at = getelementptr i8, ptr %spare, i64 16
  %others = load ptr, ptr %third.at
  store ptr %others, ptr %list
  store i64 1, ptr %spare
  store i64 %third, ptr %third.at
  ret ptr %spare
}

define ptr @box_float(i64 %bits) nounwind {
entry:
  %spare = load ptr, ptr ${spare_numbers}
  %none = icmp eq ptr %spare, null
  br i1 %none, label %make, label %take, !prof !0
take:
  %taken = call ptr @take_number(ptr ${spare_numbers}, ptr %spare, i64 %bits)
  ret ptr %taken
make:
  %made = tail call ptr @new_box(i64 %bits, i64 2)
  ret ptr %made
}

define ptr @box_integer(i64 %word) nounwind {
entry:
  %place = sub i64 %word, ${least_shared}
  %is.shared = icmp ult i64 %place, ${shared_count}
  br i1 %is.shared, label %share, label %measure
share:
  %shared.at = getelementptr ptr, ptr ${shared_integers}, i64 %place
  %shared = load ptr, ptr %shared.at
  call void @retain(ptr %shared)
  ret ptr %shared
measure:
  %size = call i64 @llvm.abs.i64(i64 %word, i1 false)
  %high = lshr i64 %size, 30
  %top = lshr i64 %size, 60
  %is.short = icmp eq i64 %high, 0
  %few = select i1 %is.short, i64 1, i64 2
  %has.top = icmp ne i64 %top, 0
  %digits = select i1 %has.top, i64 3, i64 %few
  %list = getelementptr ptr, ptr ${spare_numbers}, i64 %digits
  %spare = load ptr, ptr %list
  %none = icmp eq ptr %spare, null
  br i1 %none, label %make, label %take, !prof !0
take:  ; a digit that it lacks is written over the next lower one, which is written after it
  %last.at = getelementptr i32, ptr %spare, i64 %digits
  %top.at = getelementptr i8, ptr %last.at, i64 20
  %top.digit = trunc i64 %top to i32
  store i32 %top.digit, ptr %top.at
  %second.at = getelementptr i32, ptr %spare, i64 %few
  %high.at = getelementptr i8, ptr %second.at, i64 20
  %middle = and i64 %high, u0x3FFFFFFF
  %high.digit = trunc i64 %middle to i32
  store i32 %high.digit, ptr %high.at
  %low = and i64 %size, u0x3FFFFFFF
  %low.digit = trunc i64 %low to i32
  %low.at = getelementptr i8, ptr %spare, i64 24
  store i32 %low.digit, ptr %low.at
  %is.negative = icmp slt i64 %word, 0
  %negated = sub i64 0, %digits
  %signed = select i1 %is.negative, i64 %negated, i64 %digits
  %shifted = shl i64 %digits, 3
  %sign = select i1 %is.negative, i64 2, i64 0
  %tagged = or i64 %shifted, %sign
  %third = select i1 ${int_has_tag}, i64 %tagged, i64 %signed
  %taken = call ptr @take_number(ptr %list, ptr %spare, i64 %third)
  ret ptr %taken
make:
  %made = tail call ptr @new_box(i64 %word, i64 1)
  ret ptr %made
}

define internal i64 @digit_count(ptr %integer) alwaysinline {
  %size = call i64 @length_of(ptr %integer)
  %unsigned = call i64 @llvm.abs.i64(i64 %size, i1 false)
  %untagged = lshr i64 %size, 3
  %digits = select i1 ${int_has_tag}, i64 %untagged, i64 %unsigned
  ret i64 %digits
}

; Makes a dead number a spare, and passes anything else on. See `deallocate`.
define internal void @free_if_number(ptr %object, ptr %waiting) nounwind noinline {
entry:
  %class = call ptr @at(ptr %object, i64 8)
  %is.int = icmp eq ptr %class, ${int_class}
  br i1 %is.int, label %int, label %not.int
not.int:
  %is.float = icmp eq ptr %class, ${float_class}
  br i1 %is.float, label %look, label %other
int:
  %digits = call i64 @digit_count(ptr %object)
  %beyond.one = add i64 %digits, -1
  %is.short = icmp ult i64 %beyond.one, 3
  br i1 %is.short, label %look, label %other, !prof !1
look:
  %index = phi i64 [0, %not.int], [%digits, %int]
  %list = getelementptr ptr, ptr ${spare_numbers}, i64 %index
  %first = load ptr, ptr %list
  %none = icmp eq ptr %first, null
  br i1 %none, label %keep, label %measure
measure:
  %count = load i64, ptr %first
  %has.room = icmp ult i64 %count, ${most_spare_numbers}
  br i1 %has.room, label %keep, label %other, !prof !1
keep:
  %others = phi i64 [0, %look], [%count, %measure]
  %more = add i64 %others, 1
  store i64 %more, ptr %object
  %third.at = getelementptr i8, ptr %object, i64 16
  store ptr %first, ptr %third.at
  store ptr %object, ptr %list
  musttail call void @free_waiting(ptr %object, ptr %waiting)
  ret void
other:
  musttail call void @free_other(ptr %object, ptr %waiting)
  ret void
}

define internal ptr @new_box(i64 %word, i64 %tag) nounwind noinline {
entry:
  br label %try
try:
  switch i64 %tag, label %tuple [i64 1, label %int  i64 2, label %float  i64 3, label %bool]
int:
  %an.int = call ptr @PyLong_FromLongLong(i64 %word)
  br label %check
float:
  %number = bitcast i64 %word to double
  %a.float = call ptr @PyFloat_FromDouble(double %number)
  br label %check
tuple:
  %a.tuple = call ptr @PyTuple_New(i64 %word)
  br label %check
bool:
  %truth = icmp ne i64 %word, 0
  %a.bool = select i1 %truth, ptr ${true}, ptr ${false}
  call void @retain(ptr %a.bool)
  ret ptr %a.bool
check:
  %object = phi ptr [%an.int, %int], [%a.float, %float], [%a.tuple, %tuple]
  %failed = icmp eq ptr %object, null
  br i1 %failed, label %retry, label %done
retry:
  call void @out_of_memory()
  br label %try
done:
  ret ptr %object
}

; Stores the value of an integer, and says whether it fits a word.
define internal i1 @read_word(ptr %integer, ptr %place) alwaysinline {
  %attempt = call { i64, i1 } @unbox_long(ptr %integer)
  %word = extractvalue { i64, i1 } %attempt, 0
  store i64 %word, ptr %place
  %fits = extractvalue { i64, i1 } %attempt, 1
  ret i1 %fits
}

; Every integer has room for one digit, but that of zero may be unset.
define { i64, i1 } @unbox_long(ptr %object) nounwind {
entry:
  %digits = call i64 @digit_count(ptr %object)
  %low.at = getelementptr i8, ptr %object, i64 24
  %low.digit = load i32, ptr %low.at
  %low = zext i32 %low.digit to i64
  %is.short = icmp ult i64 %digits, 2
  %short = mul i64 %low, %digits
  br i1 %is.short, label %sign, label %measure
measure:
  %high.at = getelementptr i8, ptr %object, i64 28
  %high.digit = load i32, ptr %high.at
  %high = zext i32 %high.digit to i64
  %shifted = shl i64 %high, 30
  %both = or i64 %shifted, %low
  %is.double = icmp eq i64 %digits, 2
  br i1 %is.double, label %sign, label %triple
triple:
  %top.at = getelementptr i8, ptr %object, i64 32
  %top.digit = load i32, ptr %top.at
  %top = zext i32 %top.digit to i64
  %raised = shl i64 %top, 60
  %all = or i64 %raised, %both
  %is.triple = icmp eq i64 %digits, 3
  %has.room = icmp ult i64 %top, 8
  %is.word = and i1 %is.triple, %has.room
  br i1 %is.word, label %sign, label %long
sign:
  %magnitude = phi i64 [%short, %entry], [%both, %measure], [%all, %triple]
  %size = call i64 @length_of(ptr %object)
  %sign.bit = and i64 %size, 2
  %is.tagged = icmp ne i64 %sign.bit, 0
  %is.below = icmp slt i64 %size, 0
  %is.negative = select i1 ${int_has_tag}, i1 %is.tagged, i1 %is.below
  %negated = sub i64 0, %magnitude
  %word = select i1 %is.negative, i64 %negated, i64 %magnitude
  %fitting = insertvalue { i64, i1 } { i64 0, i1 true }, i64 %word, 0
  ret { i64, i1 } %fitting
long:
  %attempt = tail call { i64, i1 } @unbox_longest(ptr %object)
  ret { i64, i1 } %attempt
}

define internal { i64, i1 } @unbox_longest(ptr %object) nounwind noinline {
  %overflow.at = alloca i32
  %word = call i64 @PyLong_AsLongLongAndOverflow(ptr %object, ptr %overflow.at)
  %overflow = load i32, ptr %overflow.at
  %fits = icmp eq i32 %overflow, 0
  %half = insertvalue { i64, i1 } poison, i64 %word, 0
  %both = insertvalue { i64, i1 } %half, i1 %fits, 1
  ret { i64, i1 } %both
}

; The object's value if it is of the kind that the tag names. Nothing is counted.
define internal { i64, i1 } @unbox(ptr %object, i64 %tag) nounwind {
  %class = call ptr @at(ptr %object, i64 8)
  %is.float = icmp eq i64 %tag, 2
  %is.int = icmp eq i64 %tag, 1
  %other = select i1 %is.float, ptr ${float_class}, ptr ${bool_class}
  %wanted = select i1 %is.int, ptr ${int_class}, ptr %other
  %matches = icmp eq ptr %class, %wanted
  br i1 %matches, label %read, label %no
read:
  br i1 %is.int, label %int, label %fixed
int:
  %long = call { i64, i1 } @unbox_long(ptr %object)
  ret { i64, i1 } %long
fixed:
  %bits.at = getelementptr i8, ptr %object, i64 16
  %bits = load i64, ptr %bits.at
  %truth = icmp eq ptr %object, ${true}
  %bit = zext i1 %truth to i64
  %word = select i1 %is.float, i64 %bits, i64 %bit
  %yes = insertvalue { i64, i1 } { i64 0, i1 true }, i64 %word, 0
  ret { i64, i1 } %yes
no:
  ret { i64, i1 } zeroinitializer
}

define i1 @is_instance(ptr %object, ptr %wanted) nounwind {
  %class = call ptr @at(ptr %object, i64 8)
  %answer = call i32 @PyType_IsSubtype(ptr %class, ptr %wanted)
  %yes = icmp ne i32 %answer, 0
  ret i1 %yes
}
