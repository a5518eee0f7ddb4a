; See gate.py. `%parts` is a tuple: the address of the lock's holder, the machine code to call, and what keeps the lock alive.

declare ptr @PyTuple_GetItem(ptr, i64)
declare ptr @PyLong_AsVoidPtr(ptr)
declare i64 @PyThread_get_thread_ident()
declare ptr @PyThreadState_Get()
declare ptr @PyObject_CallOneArg(ptr, ptr)
declare void @Py_IncRef(ptr)

define ptr @gate(ptr %parts, ptr %arguments) nounwind {
start:
  %unused = alloca i32
  %address = call ptr @PyTuple_GetItem(ptr %parts, i64 0)
  %lock = call ptr @PyLong_AsVoidPtr(ptr %address)
  %holder = load i64, ptr %lock
  %is.free = icmp eq i64 %holder, 0
  br i1 %is.free, label %enter, label %refuse
refuse:
  call void @Py_IncRef(ptr %arguments)
  ret ptr %arguments
enter:
  %me = call i64 @PyThread_get_thread_ident()
  store i64 %me, ptr %lock
  %state = call ptr @PyThreadState_Get()
  %remaining = getelementptr i8, ptr %state, i64 ${frames_left}
  %frames.left = select i1 ${counts_frames}, ptr %remaining, ptr %unused
  %before = load i32, ptr %frames.left
  store i32 ${frames}, ptr %frames.left
  %compiled = call ptr @PyTuple_GetItem(ptr %parts, i64 1)
  %result = call ptr @PyObject_CallOneArg(ptr %compiled, ptr %arguments)
  store i32 %before, ptr %frames.left
  store i64 0, ptr %lock
  ret ptr %result
}
