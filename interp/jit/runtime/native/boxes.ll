; Boxes and classes.

; A tag of -1 asks for a tuple of that length.
define ptr @box(i64 %word, i64 %tag) nounwind {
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

define { i64, i1 } @unbox_long(ptr %object) nounwind {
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
