; Calls between Python and compiled code, exceptions and polling.

; ---- Calls into Python

define ptr @call_python(ptr %link, ptr %function, ptr %arguments, i64 %count) nounwind {
  %top = call ptr @stack_of(ptr %link)
  store ptr %link, ptr %top
  %result = call ptr @PyObject_Vectorcall(ptr %function, ptr %arguments, i64 %count, ptr null)
  store ptr null, ptr %top
  ret ptr %result
}

define internal ptr @call_handler(ptr %link, ptr %handler, ptr %a, ptr %b, ptr %c) nounwind noinline {
  %arguments = alloca [3 x ptr]
  %b.at = getelementptr ptr, ptr %arguments, i64 1
  %c.at = getelementptr ptr, ptr %arguments, i64 2
  store ptr %a, ptr %arguments
  store ptr %b, ptr %b.at
  store ptr %c, ptr %c.at
  %result = call ptr @call_python(ptr %link, ptr %handler, ptr %arguments, i64 3)
  ret ptr %result
}

define internal %pair @as_result(ptr %object) alwaysinline {
  %word = ptrtoint ptr %object to i64
  %failed = icmp eq ptr %object, null
  %tag = select i1 %failed, i64 4, i64 0
  %half = insertvalue %pair poison, i64 %word, 0
  %both = insertvalue %pair %half, i64 %tag, 1
  ret %pair %both
}

; The cache holds both the class and the entry for good, so the table borrows them. Before its rows, a table has the
; multiplier of its hash, and how many others it may still try: two classes in one row would keep evicting each other.
define ptr @fill_table(ptr %link, ptr %table, i64 %bytes, ptr %row, ptr %cache, ptr %class) nounwind {
  %top = call ptr @stack_of(ptr %link)
  store ptr %link, ptr %top
  %entry = call ptr @PyObject_GetItem(ptr %cache, ptr %class)
  store ptr null, ptr %top
  %failed = icmp eq ptr %entry, null
  br i1 %failed, label %done, label %look
look:
  call void @release(ptr %entry)
  %holder = load ptr, ptr %row
  %is.taken = icmp ne ptr %holder, null
  %tries.at = getelementptr i64, ptr %table, i64 1
  %tries = load i64, ptr %tries.at
  %may.try = icmp ne i64 %tries, 0
  %starts.again = and i1 %is.taken, %may.try
  br i1 %starts.again, label %rehash, label %fill
rehash:
  call i1 @add_to(ptr %tries.at, i64 -1)
  %multiplier = load i64, ptr %table
  %another = mul i64 %multiplier, 6364136223846793005
  store i64 %another, ptr %table
  %rows = getelementptr i64, ptr %table, i64 2
  call ptr @memset(ptr %rows, i32 0, i64 %bytes)
  br label %done
fill:
  store ptr %class, ptr %row
  %entry.at = getelementptr ptr, ptr %row, i64 1
  store ptr %entry, ptr %entry.at
  br label %done
done:
  ret ptr %entry
}

; ---- Exceptions

define internal ptr @take_error() nounwind noinline {
  %class.at = alloca ptr
  %error.at = alloca ptr
  %traceback.at = alloca ptr
  call void @PyErr_Fetch(ptr %class.at, ptr %error.at, ptr %traceback.at)
  call void @PyErr_NormalizeException(ptr %class.at, ptr %error.at, ptr %traceback.at)
  %class = load ptr, ptr %class.at
  %error = load ptr, ptr %error.at
  %traceback = load ptr, ptr %traceback.at
  call void @release(ptr %class)
  %untraced = icmp eq ptr %traceback, null
  br i1 %untraced, label %done, label %attach
attach:
  call i32 @PyException_SetTraceback(ptr %error, ptr %traceback)
  call void @release(ptr %traceback)
  br label %done
done:
  ret ptr %error
}

; For where no exception can be raised. One that a signal's handler made is raised again when Python next runs.
define internal void @postpone_error() nounwind noinline {
  %is.shortage = call i32 @PyErr_ExceptionMatches(ptr ${shortages})
  %error = call ptr @take_error()
  %matters = icmp eq i32 %is.shortage, 0
  br i1 %matters, label %later, label %never
later:
  call i32 @Py_AddPendingCall(ptr @raise_error, ptr %error)
  ret void
never:
  call void @release(ptr %error)
  ret void
}

define i32 @raise_error(ptr %error) nounwind {
  %class = call ptr @at(ptr %error, i64 8)
  call void @retain(ptr %class)
  %traceback = call ptr @PyException_GetTraceback(ptr %error)
  call void @PyErr_Restore(ptr %class, ptr %error, ptr %traceback)
  ret i32 -1
}

; Takes the pending exception if `given` is null, and notes on it the inlined calls that it has just unwound.
define ptr @catch(ptr %link, ptr %given, ptr %calls) nounwind {
entry:
  %is.pending = icmp eq ptr %given, null
  br i1 %is.pending, label %take, label %taken
take:
  %pending = call ptr @take_error()
  br label %taken
taken:
  %error = phi ptr [%given, %entry], [%pending, %take]
  %count = call ptr @at(ptr %calls, i64 16)
  %none = icmp eq ptr %count, null
  br i1 %none, label %done, label %look
look:
  %full = call i32 @PyObject_HasAttr(ptr %error, ptr ${full_name})
  %is.full = icmp ne i32 %full, 0
  br i1 %is.full, label %done, label %note
note:
  %noted = call ptr @call_handler(ptr %link, ptr ${on_crossing}, ptr %error, ptr %calls, ptr ${none})
  call void @release(ptr %noted)
  %failed = icmp eq ptr %noted, null
  br i1 %failed, label %postpone, label %done
postpone:
  call void @postpone_error()
  br label %done
done:
  ret ptr %error
}

; Leaves a unit with an exception, from where its link says that it is.
define %pair @unwind(ptr %link, ptr %given) nounwind {
  %calls = call ptr @at(ptr %link, i64 8)
  %error = call ptr @catch(ptr %link, ptr %given, ptr %calls)
  call i32 @raise_error(ptr %error)
  ret %pair { i64 0, i64 4 }
}

; The guard goes in the first of the saved words.
define %pair @deoptimize(ptr %link, ptr %exit, ptr %guard, ptr %words) nounwind {
entry:
  %class = call ptr @PyErr_Occurred()
  %has.error = icmp ne ptr %class, null
  br i1 %has.error, label %take, label %clear
take:
  %pending = call ptr @take_error()
  br label %resume
clear:
  call void @retain(ptr ${none})
  br label %resume
resume:
  %error = phi ptr [%pending, %take], [${none}, %clear]
  store ptr %guard, ptr %words
  %address = ptrtoint ptr %words to i64
  %saved = call ptr @box(i64 %address, i64 1)
  %result = call ptr @call_handler(ptr %link, ptr ${on_deoptimization}, ptr %exit, ptr %saved, ptr %error)
  call void @release(ptr %saved)
  call void @release(ptr %error)
  %pair = call %pair @as_result(ptr %result)
  ret %pair %pair
}

; Counts down to a forced failure. The words are the count, its start, and whether the last failure was forced.
define i1 @stress(ptr %counter) nounwind {
  %count = load i64, ptr %counter
  %fewer = add i64 %count, -1
  %due = icmp eq i64 %fewer, 0
  %period = call ptr @at(ptr %counter, i64 8)
  %start = ptrtoint ptr %period to i64
  %next = select i1 %due, i64 %start, i64 %fewer
  store i64 %next, ptr %counter
  %forced.at = getelementptr i64, ptr %counter, i64 2
  %forced = zext i1 %due to i64
  store i64 %forced, ptr %forced.at
  ret i1 %due
}

; ---- Polling. One word serves two checks: the room that a stack must have left, until a timer raises it.

define internal void @timer(ptr %unused) nounwind {
  %wait = load volatile i32, ptr ${poll_microseconds}
  call i32 @usleep(i32 %wait)
  store volatile i64 ${stack_size}, ptr ${limit}
  ret void
}

; The thread starts with every signal blocked. CPython would not notice one that arrived there.
define internal i64 @start_timer() nounwind noinline {
  %all = alloca [16 x i64]
  %before = alloca [16 x i64]
  call i32 @sigfillset(ptr %all)
  call i32 @pthread_sigmask(i32 ${set_mask}, ptr %all, ptr %before)
  %thread = call i64 @PyThread_start_new_thread(ptr @timer, ptr null)
  call i32 @pthread_sigmask(i32 ${set_mask}, ptr %before, ptr null)
  ret i64 %thread
}

; A profiler's signal handler, for Linux on x86-64. On a guest stack it notes the instruction, the link
; of a call into Python and the top of the stack. Then it has Python's handler run soon, leaving the timer alone.
define void @note_tick(i32 %signal, ptr %unused, ptr %context) nounwind {
entry:
  %stack = call ptr @PyThread_tss_get(ptr ${stack_key})
  %is.guest = icmp ne ptr %stack, null
  br i1 %is.guest, label %note, label %pass
note:
  %pointer = call ptr @at(ptr %context, i64 160)
  %instruction = call ptr @at(ptr %context, i64 168)
  %link = load ptr, ptr %stack
  %link.at = getelementptr ptr, ptr ${tick}, i64 1
  %words = getelementptr ptr, ptr ${tick}, i64 2
  store ptr %instruction, ptr ${tick}
  store ptr %link, ptr %link.at
  call ptr @memmove(ptr %words, ptr %pointer, i64 ${tick_bytes})
  atomicrmw volatile or ptr ${limit}, i64 ${tick_flag} monotonic
  br label %pass
pass:
  call i32 @PyErr_SetInterruptEx(i32 %signal)
  ret void
}

define internal ptr @position_at(ptr %link) alwaysinline {
  %held = call ptr @at(ptr %link, i64 8)
  %is.unset = icmp eq ptr %held, null
  %position = select i1 %is.unset, ptr ${none}, ptr %held
  ret ptr %position
}

; Runs a little Python, which serves signals, other threads and the collector. True if that raised.
define preserve_allcc i1 @poll(ptr %link) nounwind {
entry:
  %others = xor i64 ${tick_flag}, -1
  %flagged = atomicrmw volatile and ptr ${limit}, i64 %others monotonic
  %limit = and i64 %flagged, %others
  %is.due = icmp ne i64 %limit, ${stack_reserve}
  br i1 %is.due, label %restart, label %serve
restart:
  store volatile i64 ${stack_reserve}, ptr ${limit}
  %thread = call i64 @start_timer()
  %no.thread = icmp eq i64 %thread, -1
  br i1 %no.thread, label %stay.due, label %serve
stay.due:
  store volatile i64 ${stack_size}, ptr ${limit}
  br label %serve
serve:
  %address = ptrtoint ptr %link to i64
  %room = and i64 %address, ${stack_mask}
  %is.full = icmp ult i64 %room, ${stack_reserve}
  %full = select i1 %is.full, ptr ${true}, ptr ${false}
  %position = call ptr @position_at(ptr %link)
  %caller = load ptr, ptr %link
  %is.first = icmp eq ptr %caller, null
  %outer = select i1 %is.first, ptr %link, ptr %caller
  %outer.position = call ptr @position_at(ptr %outer)
  %is.real = or i1 %is.due, %is.full
  %handler = select i1 %is.real, ptr ${on_poll}, ptr ${on_tick}
  %result = call ptr @call_handler(ptr %link, ptr %handler, ptr %full, ptr %position, ptr %outer.position)
  call void @release(ptr %result)
  %raised = icmp eq ptr %result, null
  ret i1 %raised
}

; ---- Guest calls

; Brings a result to the wanted tag if it can be; otherwise to a reference.
define %pair @coerce(i64 %word, i64 %tag, i64 %wanted) nounwind {
  switch i64 %tag, label %scalar [i64 0, label %reference  i64 4, label %unchanged]
scalar:
  %boxed = call ptr @box(i64 %word, i64 %tag)
  %as.reference = call %pair @as_result(ptr %boxed)
  ret %pair %as.reference
reference:
  %is.wanted = icmp eq i64 %wanted, 0
  br i1 %is.wanted, label %unchanged, label %try
try:
  %object = inttoptr i64 %word to ptr
  %attempt = call { i64, i1 } @unbox(ptr %object, i64 %wanted)
  %fits = extractvalue { i64, i1 } %attempt, 1
  br i1 %fits, label %unboxed, label %unchanged
unboxed:
  call void @release(ptr %object)
  %value = extractvalue { i64, i1 } %attempt, 0
  %half = insertvalue %pair poison, i64 %value, 0
  %as.scalar = insertvalue %pair %half, i64 %wanted, 1
  ret %pair %as.scalar
unchanged:
  %first = insertvalue %pair poison, i64 %word, 0
  %same = insertvalue %pair %first, i64 %tag, 1
  ret %pair %same
}

define internal i64 @tag_at(i64 %kinds, i64 %index) alwaysinline {
  %is.listed = icmp ult i64 %index, 31
  %shift = shl i64 %index, 1
  %shifted = lshr i64 %kinds, %shift
  %tag = and i64 %shifted, 3
  %any = select i1 %is.listed, i64 %tag, i64 0
  ret i64 %any
}

; Calls a target that is not compiled, or is compiled for other kinds of argument.
define %pair @call_slowly(ptr %link, ptr %entry, i64 %kinds, ptr %words, i64 %count) nounwind {
start:
  %converted = alloca i64, i64 %count
  %boxes = alloca ptr, i64 %count
  %wanted.at = getelementptr i8, ptr %entry, i64 ${entry_kinds}
  %wanted = load i64, ptr %wanted.at
  %adapter = call ptr @at(ptr %entry, i64 ${entry_adapter})
  %is.compiled = icmp ne ptr %adapter, null
  br i1 %is.compiled, label %convert, label %interpret
convert:
  %i = phi i64 [0, %start], [%i.next, %store]
  %made = phi i64 [0, %start], [%made.next, %store]
  %all.done = icmp eq i64 %i, %count
  br i1 %all.done, label %call, label %argument
argument:
  %word.at = getelementptr i64, ptr %words, i64 %i
  %word = load i64, ptr %word.at
  %have = call i64 @tag_at(i64 %kinds, i64 %i)
  %want = call i64 @tag_at(i64 %wanted, i64 %i)
  %agree = icmp eq i64 %have, %want
  br i1 %agree, label %store, label %differ
differ:
  %wants.reference = icmp eq i64 %want, 0
  br i1 %wants.reference, label %wrap, label %scalar
wrap:
  %box = call ptr @box(i64 %word, i64 %have)
  %box.at = getelementptr ptr, ptr %boxes, i64 %made
  store ptr %box, ptr %box.at
  %box.word = ptrtoint ptr %box to i64
  %made.more = add i64 %made, 1
  br label %store
scalar:
  %has.reference = icmp eq i64 %have, 0
  br i1 %has.reference, label %unwrap, label %drop
unwrap:
  %object = inttoptr i64 %word to ptr
  %attempt = call { i64, i1 } @unbox(ptr %object, i64 %want)
  %value = extractvalue { i64, i1 } %attempt, 0
  %fits = extractvalue { i64, i1 } %attempt, 1
  br i1 %fits, label %store, label %drop
store:
  %passed = phi i64 [%word, %argument], [%box.word, %wrap], [%value, %unwrap]
  %made.next = phi i64 [%made, %argument], [%made.more, %wrap], [%made, %unwrap]
  %passed.at = getelementptr i64, ptr %converted, i64 %i
  store i64 %passed, ptr %passed.at
  %i.next = add i64 %i, 1
  br label %convert
call:
  %called = call %pair %adapter(ptr %link, ptr %converted)
  br label %drop
drop:
  %result = phi %pair [%called, %call], [{ i64 0, i64 -1 }, %scalar], [{ i64 0, i64 -1 }, %unwrap]
  br label %drop.next
drop.next:
  %left = phi i64 [%made, %drop], [%left.fewer, %drop.one]
  %none.left = icmp eq i64 %left, 0
  br i1 %none.left, label %dropped, label %drop.one
drop.one:
  %left.fewer = add i64 %left, -1
  %old.at = getelementptr ptr, ptr %boxes, i64 %left.fewer
  %old = load ptr, ptr %old.at
  call void @release(ptr %old)
  br label %drop.next
dropped:
  %tag = extractvalue %pair %result, 1
  %refused = icmp eq i64 %tag, -1
  br i1 %refused, label %interpret, label %return
return:
  ret %pair %result
interpret:
  %mismatch = phi ptr [${false}, %start], [${true}, %dropped]
  %is.empty = icmp eq i64 %count, 0
  br i1 %is.empty, label %no.tuple, label %some.tuple
no.tuple:
  call void @retain(ptr ${empty_tuple})
  br label %has.tuple
some.tuple:
  %blank = call ptr @blank_tuple(i64 %count)
  br label %has.tuple
has.tuple:
  %tuple = phi ptr [${empty_tuple}, %no.tuple], [%blank, %some.tuple]
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  br label %pack
pack:
  %j = phi i64 [0, %has.tuple], [%j.next, %put]
  %packed = icmp eq i64 %j, %count
  br i1 %packed, label %run, label %item
item:
  %item.at = getelementptr i64, ptr %words, i64 %j
  %item.word = load i64, ptr %item.at
  %item.tag = call i64 @tag_at(i64 %kinds, i64 %j)
  %is.reference = icmp eq i64 %item.tag, 0
  br i1 %is.reference, label %share, label %make
share:
  %shared = inttoptr i64 %item.word to ptr
  call void @retain(ptr %shared)
  br label %put
make:
  %fresh = call ptr @box(i64 %item.word, i64 %item.tag)
  br label %put
put:
  %boxed = phi ptr [%shared, %share], [%fresh, %make]
  %place = getelementptr ptr, ptr %items, i64 %j
  store ptr %boxed, ptr %place
  %j.next = add i64 %j, 1
  br label %pack
run:
  %stencil = call ptr @at(ptr %entry, i64 ${entry_base})
  %has.stencil = icmp ne ptr %stencil, null
  %is.plain = icmp eq ptr %mismatch, ${false}
  %stays.native = and i1 %has.stencil, %is.plain
  br i1 %stays.native, label %base, label %python
base:
  %target = call ptr @at(ptr %entry, i64 ${entry_target})
  %by.base = call preserve_nonecc ptr %stencil(ptr %link, ptr %target, ptr %tuple)
  br label %answered
python:
  %by.python = call ptr @call_handler(ptr %link, ptr ${on_interpret}, ptr %entry, ptr %tuple, ptr %mismatch)
  br label %answered
answered:
  %answer = phi ptr [%by.base, %base], [%by.python, %python]
  call void @release(ptr %tuple)
  %pair = call %pair @as_result(ptr %answer)
  ret %pair %pair
}
