; The files here make one module, which all compiled code shares. Names in braces after a dollar sign are filled
; in by runtime.py.
;
; A link is { the caller's link, where this activation is }. The first link of a segment of machine code has no
; caller, and two more words: the stack's `top` and `root` as they were before the segment began.
; A guest stack is aligned to its size. Its first two words are `top`, the link that is calling Python, and `root`.

%pair = type { i64, i64 }

declare void @PyObject_GC_Del(ptr)
declare void @PyObject_Free(ptr)
declare ptr @PyMem_Malloc(i64)
declare ptr @PyMem_Calloc(i64, i64)
declare void @PyMem_Free(ptr)
declare void @PyObject_GC_Track(ptr)
declare void @PyObject_GC_UnTrack(ptr)
declare ptr @PyObject_Vectorcall(ptr, ptr, i64, ptr)
declare ptr @PyObject_GetItem(ptr, ptr)
declare i64 @PyObject_Hash(ptr)
declare i32 @PyObject_HasAttr(ptr, ptr)
declare ptr @PyTuple_New(i64)
declare ptr @PySequence_Repeat(ptr, i64)
declare ptr @PyLong_FromLongLong(i64)
declare i64 @PyLong_AsLongLongAndOverflow(ptr, ptr)
declare ptr @PyFloat_FromDouble(double)
declare ptr @PyUnicode_New(i64, i32)
declare i32 @PyType_IsSubtype(ptr, ptr)
declare void @PyErr_Clear()
declare ptr @PyErr_Occurred()
declare i32 @PyErr_ExceptionMatches(ptr)
declare i32 @PyErr_SetInterruptEx(i32)
declare i32 @Py_AddPendingCall(ptr, ptr)
declare void @PyErr_Fetch(ptr, ptr, ptr)
declare void @PyErr_NormalizeException(ptr, ptr, ptr)
declare void @PyErr_Restore(ptr, ptr, ptr)
declare ptr @PyException_GetTraceback(ptr)
declare i32 @PyException_SetTraceback(ptr, ptr)
declare i64 @PyThread_start_new_thread(ptr, ptr)
declare ptr @PyThread_tss_get(ptr)
declare i32 @PyThread_tss_set(ptr, ptr)
declare ptr @PyObject_CallObject(ptr, ptr)
declare void @Py_LeaveRecursiveCall()
declare i32 @Py_EnterRecursiveCall(ptr)
${stack_functions}
declare i32 @usleep(i32)
declare i32 @sigfillset(ptr)
declare i32 @pthread_sigmask(i32, ptr, ptr)
declare ptr @memmove(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)
declare ptr @aligned_alloc(i64, i64)
declare void @abort()
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)

; Only then is an object counted (see cpython.py).
define internal i1 @is_mortal(ptr %object) alwaysinline {
  %low = load i32, ptr %object
  %is.positive = icmp sge i32 %low, 0
  %is.mortal = select i1 ${has_immortals}, i1 %is.positive, i1 true
  ret i1 %is.mortal
}

; Adds references, or takes them away. True if none is left.
define internal i1 @count(ptr %object, i64 %amount) alwaysinline {
  %is.mortal = call i1 @is_mortal(ptr %object)
  br i1 %is.mortal, label %mortal, label %immortal
mortal:
  %dead = call i1 @add_to(ptr %object, i64 %amount)
  ret i1 %dead
immortal:
  ret i1 false
}

define internal void @retain(ptr %object) alwaysinline {
  call i1 @count(ptr %object, i64 1)
  ret void
}

define internal i1 @drop(ptr %object) alwaysinline {
  %dead = call i1 @count(ptr %object, i64 -1)
  ret i1 %dead
}

; Changes a counter, or the count of an object that cannot be immortal. True if that leaves zero.
define internal i1 @add_to(ptr %counter, i64 %amount) alwaysinline {
  %before = load i64, ptr %counter
  %after = add i64 %before, %amount
  store i64 %after, ptr %counter
  %is.zero = icmp eq i64 %after, 0
  ret i1 %is.zero
}

define internal ptr @at(ptr %base, i64 %offset) alwaysinline {
  %address = getelementptr i8, ptr %base, i64 %offset
  %value = load ptr, ptr %address
  ret ptr %value
}

define internal ptr @stack_of(ptr %link) alwaysinline {
  %address = ptrtoint ptr %link to i64
  %base = and i64 %address, -${stack_size}
  %stack = inttoptr i64 %base to ptr
  ret ptr %stack
}

!0 = !{!"branch_weights", i32 1, i32 1000}
!1 = !{!"branch_weights", i32 20, i32 1}
