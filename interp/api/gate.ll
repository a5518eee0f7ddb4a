; See gate.py. `%parts` is a tuple: the machine code to call, the addresses of the lock and of the host's depth, and
; what keeps those alive. This does what `Bridge.run` and `Host.enter` do.

declare ptr @PyTuple_GetItem(ptr, i64)
declare ptr @PyLong_AsVoidPtr(ptr)
declare i64 @PyThread_get_thread_ident()
declare ptr @PyThreadState_Get()
declare ptr @PyObject_CallOneArg(ptr, ptr)
declare void @Py_IncRef(ptr)

define ptr @gate(ptr %parts, ptr %arguments) nounwind {
start:
  %unused = alloca [2 x i32]
  %address = call ptr @PyTuple_GetItem(ptr %parts, i64 1)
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
  %entries.at = getelementptr i64, ptr %lock, i64 1
  store i64 1, ptr %entries.at
  %state = call ptr @PyThreadState_Get()
  %remaining = getelementptr i32, ptr %state, i64 ${frames_left}
  %left.at = select i1 ${counts_frames}, ptr %remaining, ptr %unused
  %limit.at = getelementptr i32, ptr %left.at, i64 1
  %before = load i32, ptr %left.at
  %limit = load i32, ptr %limit.at
  %used = sub i32 %limit, %before
  %counted = select i1 ${counts_frames}, i32 %used, i32 0
  %depth = sext i32 %counted to i64
  %depth.address = call ptr @PyTuple_GetItem(ptr %parts, i64 2)
  %depth.at = call ptr @PyLong_AsVoidPtr(ptr %depth.address)
  store i64 %depth, ptr %depth.at
  %gain = sub i32 ${frames}, %before
  store i32 ${frames}, ptr %left.at
  %compiled = call ptr @PyTuple_GetItem(ptr %parts, i64 0)
  %result = call ptr @PyObject_CallOneArg(ptr %compiled, ptr %arguments)
  %after = load i32, ptr %left.at
  %restored = sub i32 %after, %gain
  store i32 %restored, ptr %left.at
  %entries = load i64, ptr %entries.at
  %fewer = add i64 %entries, -1
  store i64 %fewer, ptr %entries.at
  %is.last = icmp eq i64 %fewer, 0
  %holder.after = select i1 %is.last, i64 0, i64 %me
  store i64 %holder.after, ptr %lock
  ret ptr %result
}
