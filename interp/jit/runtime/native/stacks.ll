; Moving between a thread's own stack and a guest stack (see stacks.py).
;
; After `top` and `root`, a guest stack has a third word. While it is idle, that is the next idle stack. While it is in
; use, that is where the free part of the thread's own stack begins.

define internal ptr @run_segment(ptr %entry, ptr %arguments) nounwind noinline {
  %link = alloca [4 x ptr]
  %top = call ptr @stack_of(ptr %link)
  %outer = load <2 x i64>, ptr %top, align 8
  %outer.at = getelementptr ptr, ptr %link, i64 2
  store <2 x i64> zeroinitializer, ptr %link, align 8
  store <2 x i64> %outer, ptr %outer.at, align 8
  store ptr null, ptr %top
  %root = getelementptr ptr, ptr %top, i64 1
  store ptr %link, ptr %root
  %result = call ptr @run_entry_on_tuple(ptr %link, ptr %entry, ptr %arguments)
  store <2 x i64> %outer, ptr %top, align 8
  ret ptr %result
}

; Calls a function on the stack that ends at `end`, having noted where this one ends.
define internal ptr @run_on(ptr %end, ptr %note, ptr %function, ptr %a, ptr %b) nounwind noinline "frame-pointer"="all" {
  %old = call ptr @llvm.stacksave.p0()
  %free = getelementptr i8, ptr %old, i64 -256
  store ptr %free, ptr %note
  call void @llvm.stackrestore.p0(ptr %end)
  %result = notail call ptr %function(ptr %a, ptr %b)
  call void @llvm.stackrestore.p0(ptr %old)
  ret ptr %result
}

; From 3.14 CPython must be told of a change of stack. It would take this one for full, and put off freeing objects.
define internal void @arrive(ptr %stack) alwaysinline {
  call i32 @PyThread_tss_set(ptr ${stack_key}, ptr %stack)
${protect}
  ret void
}

define internal void @depart() alwaysinline {
  call i32 @PyThread_tss_set(ptr ${stack_key}, ptr null)
${unprotect}
  ret void
}

; What Python calls, as a builtin bound to an entry, with a tuple of arguments. It moves to a guest stack.
define ptr @enter(ptr %entry, ptr %arguments) nounwind {
start:
  %current = call ptr @PyThread_tss_get(ptr ${stack_key})
  %is.on = icmp ne ptr %current, null
  br i1 %is.on, label %nested, label %find
find:
  %stack = load ptr, ptr ${idle_stacks}
  %has.stack = icmp ne ptr %stack, null
  br i1 %has.stack, label %switch, label %make
make:
  %made = call ptr @PyObject_Vectorcall(ptr ${on_no_stack}, ptr null, i64 0, ptr null)
  call void @release(ptr %made)
  %failed = icmp eq ptr %made, null
  br i1 %failed, label %give.up, label %find
give.up:
  ret ptr null
switch:
  %third = getelementptr ptr, ptr %stack, i64 2
  %others = load ptr, ptr %third
  store ptr %others, ptr ${idle_stacks}
  %end = getelementptr i8, ptr %stack, i64 ${stack_start}
  call void @arrive(ptr %stack)
  %result = call ptr @run_on(ptr %end, ptr %third, ptr @run_segment, ptr %entry, ptr %arguments)
  call void @depart()
  %idle = load ptr, ptr ${idle_stacks}
  store ptr %idle, ptr %third
  store ptr %stack, ptr ${idle_stacks}
  ret ptr %result
nested:
  ; CPython 3.12 and 3.13 count C calls against a small limit. This stack has its own, so they are given back.
${credit}
  %inner = call ptr @run_segment(ptr %entry, ptr %arguments)
${debit}
  ret ptr %inner
}

; A builtin that Python calls from a guest stack, to call a function of no arguments on the thread's own.
define ptr @leave(ptr %unused, ptr %function) nounwind {
  %note = alloca ptr
  %stack = call ptr @stack_of(ptr %note)
  %end = call ptr @at(ptr %stack, i64 16)
  call void @depart()
  %result = call ptr @run_on(ptr %end, ptr %note, ptr @PyObject_CallObject, ptr %function, ptr null)
  call void @arrive(ptr %stack)
  ret ptr %result
}
