; What all compiled code shares. Names in braces after a dollar sign are filled in by runtime.py.
;
; A link is { the caller's link, where this activation is }. The first link of a stretch of machine code has no
; caller, and two more words: the stack's `top` and `root` as they were before the stretch began.
; A guest stack is aligned to its size. Its first two words are `top`, the link that is calling Python, and `root`.

%pair = type { i64, i64 }

declare void @PyObject_GC_Del(ptr)
declare void @PyObject_Free(ptr)
declare void @PyObject_GC_Track(ptr)
declare void @PyObject_GC_UnTrack(ptr)
declare ptr @PyObject_Vectorcall(ptr, ptr, i64, ptr)
declare ptr @PyObject_GetItem(ptr, ptr)
declare i64 @PyObject_Hash(ptr)
declare ptr @PyTuple_New(i64)
declare ptr @PyLong_FromLongLong(i64)
declare i64 @PyLong_AsLongLongAndOverflow(ptr, ptr)
declare ptr @PyFloat_FromDouble(double)
declare ptr @PyUnicode_New(i64, i32)
declare ptr @PyUnicode_FromOrdinal(i32)
declare i32 @PyUnicode_Compare(ptr, ptr)
declare i32 @PyType_IsSubtype(ptr, ptr)
declare void @PyErr_Clear()
declare void @PyErr_Fetch(ptr, ptr, ptr)
declare void @PyErr_NormalizeException(ptr, ptr, ptr)
declare void @PyErr_Restore(ptr, ptr, ptr)
declare ptr @PyException_GetTraceback(ptr)
declare i32 @PyException_SetTraceback(ptr, ptr)
declare i64 @PyThread_start_new_thread(ptr, ptr)
declare ptr @PyThread_tss_get(ptr)
declare void @Py_LeaveRecursiveCall()
declare i32 @Py_EnterRecursiveCall(ptr)
${stack_functions}
declare i32 @usleep(i32)
declare ptr @memmove(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @aligned_alloc(i64, i64)
declare void @abort()
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)

define internal void @retain(ptr %object) alwaysinline {
  %count = load i64, ptr %object
  %more = add i64 %count, 1
  store i64 %more, ptr %object
  ret void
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

; ---- Memory

define void @release(ptr %object) nounwind {
  %absent = icmp eq ptr %object, null
  br i1 %absent, label %done, label %count
count:
  %old = load i64, ptr %object
  %new = add i64 %old, -1
  store i64 %new, ptr %object
  %dead = icmp eq i64 %new, 0
  br i1 %dead, label %free, label %done
free:
  tail call void @deallocate(ptr %object)
  ret void
done:
  ret void
}

; True if that was the last reference.
define internal i1 @drop(ptr %object) alwaysinline {
  %count = load i64, ptr %object
  %fewer = add i64 %count, -1
  store i64 %fewer, ptr %object
  %dead = icmp eq i64 %fewer, 0
  ret i1 %dead
}

; Frees an object whose count is zero. It is also the deallocator of each class that compiled code allocates.
; It does not recurse: what dies with a record waits in a list threaded through the counts. That list ends in
; a number other than zero, so that the collector takes none of them for garbage.
define void @deallocate(ptr %first) nounwind {
entry:
  br label %next
next:
  %object = phi ptr [%first, %entry], [%waiting.after, %advance], [%child.1, %field.1]
  %waiting = phi ptr [inttoptr (i64 4096 to ptr), %entry], [%rest, %advance], [%waiting.1, %field.1]
  %class = call ptr @at(ptr %object, i64 8)
  %deallocator = call ptr @at(ptr %class, i64 ${class_deallocator})
  %is.ours = icmp eq ptr %deallocator, @deallocate
  br i1 %is.ours, label %record, label %foreign, !prof !1
foreign:
  store i64 0, ptr %object
  call void %deallocator(ptr %object)
  br label %finished
record:
  %shape.at = getelementptr i8, ptr %class, i64 ${class_shape}
  %shape = load i16, ptr %shape.at
  %references = zext i16 %shape to i64
  %flags = call ptr @at(ptr %object, i64 -8)
  %is.plain = icmp eq ptr %flags, inttoptr (i64 1 to ptr)
  br i1 %is.plain, label %plain, label %seen, !prof !1
seen:
  %waiting.seen = call ptr @free_seen(ptr %object, i64 %references, ptr %waiting)
  br label %finished
plain:
  call i1 @drop(ptr %class)
  call void @vacate(ptr %object)
  %is.leaf = icmp eq i64 %references, 0
  br i1 %is.leaf, label %finished, label %fields
fields:
  %left = phi i64 [%references, %plain], [%index, %field], [%index, %defer]
  %waiting.1 = phi ptr [%waiting, %plain], [%waiting.1, %field], [%child, %defer]
  %is.last = icmp eq i64 %left, 1
  br i1 %is.last, label %field.1, label %field
field:
  %index = add i64 %left, -1
  %child.at = getelementptr ptr, ptr %object, i64 %left
  %child = call ptr @at(ptr %child.at, i64 8)
  %dead = call i1 @drop(ptr %child)
  br i1 %dead, label %defer, label %fields
defer:
  store ptr %waiting.1, ptr %child
  br label %fields
field.1:
  %child.1 = call ptr @at(ptr %object, i64 16)
  %dead.1 = call i1 @drop(ptr %child.1)
  br i1 %dead.1, label %next, label %finished
finished:
  %waiting.after = phi ptr [%waiting, %foreign], [%waiting.seen, %seen], [%waiting, %plain], [%waiting.1, %field.1]
  %empty = icmp eq ptr %waiting.after, inttoptr (i64 4096 to ptr)
  br i1 %empty, label %done, label %advance
advance:
  %rest = load ptr, ptr %waiting.after
  br label %next
done:
  ret void
}

; The same for a record that Python made or the collector has seen, and so may have cleared.
define internal ptr @free_seen(ptr %object, i64 %references, ptr %waiting) nounwind noinline {
entry:
  store i64 0, ptr %object
  call void @PyObject_GC_UnTrack(ptr %object)
  br label %fields
fields:
  %left = phi i64 [%references, %entry], [%index, %field], [%index, %present], [%index, %defer]
  %waiting.now = phi ptr [%waiting, %entry], [%waiting.now, %field], [%waiting.now, %present], [%child, %defer]
  %none.left = icmp eq i64 %left, 0
  br i1 %none.left, label %itself, label %field
field:
  %index = add i64 %left, -1
  %child.at = getelementptr ptr, ptr %object, i64 %left
  %child = call ptr @at(ptr %child.at, i64 8)
  %cleared = icmp eq ptr %child, null
  br i1 %cleared, label %fields, label %present
present:
  %dead = call i1 @drop(ptr %child)
  br i1 %dead, label %defer, label %fields
defer:
  store ptr %waiting.now, ptr %child
  br label %fields
itself:
  %class = call ptr @at(ptr %object, i64 8)
  call i1 @drop(ptr %class)
  %flags.at = getelementptr i8, ptr %object, i64 -8
  %flags = load i64, ptr %flags.at
  %is.paged = trunc i64 %flags to i1
  br i1 %is.paged, label %paged, label %other
paged:
  store i64 1, ptr %flags.at
  call void @vacate(ptr %object)
  ret ptr %waiting.now
other:
  call void @PyObject_GC_Del(ptr %object)
  ret ptr %waiting.now
}

; Records made here lie in pages (see pages.py), and are marked by the collector's "finalised" bit, which they have
; no other use for. A free cell has no class. A page starts with how many more cells must die before it is ripe,
; the next page in its list, and the size of its cells.
define internal void @vacate(ptr %cell) alwaysinline {
  %class.at = getelementptr i8, ptr %cell, i64 8
  store ptr null, ptr %class.at
  %address = ptrtoint ptr %cell to i64
  %start = and i64 %address, -${page_size}
  %page = inttoptr i64 %start to ptr
  %is.ripe = call i1 @drop(ptr %page)
  br i1 %is.ripe, label %ripe, label %done, !prof !0
ripe:
  %size = call ptr @at(ptr %page, i64 16)
  %bytes = ptrtoint ptr %size to i64
  %list = getelementptr i8, ptr ${ripe_pages}, i64 %bytes
  %others = load ptr, ptr %list
  %next.at = getelementptr i8, ptr %page, i64 8
  store ptr %others, ptr %next.at
  store ptr %page, ptr %list
  br label %done
done:
  ret void
}

; Gives up the reserve, so that the allocation can be tried again, and has the next poll raise MemoryError.
define internal void @out_of_memory() cold nounwind {
  call void @PyErr_Clear()
  %reserve = load ptr, ptr ${reserve}
  %spent = icmp eq ptr %reserve, null
  br i1 %spent, label %hopeless, label %spend
spend:
  call void @PyObject_Free(ptr %reserve)
  store ptr null, ptr ${reserve}
  store volatile i64 ${stack_size}, ptr ${limit}
  ret void
hopeless:
  call void @abort()
  unreachable
}

; Refills the list of free cells of this many bytes by sweeping a page, so that they come in address order.
; Gives the first of them, which is still on the list.
define preserve_mostcc ptr @sweep(i64 %size) nounwind {
entry:
  call void @retain(ptr ${swept})
  %list = getelementptr i8, ptr ${ripe_pages}, i64 %size
  %ripe = load ptr, ptr %list
  %none = icmp eq ptr %ripe, null
  br i1 %none, label %grow, label %take
take:
  %others = call ptr @at(ptr %ripe, i64 8)
  store ptr %others, ptr %list
  br label %start
grow:
  %fresh = call ptr @new_page()
  call ptr @memset(ptr %fresh, i32 0, i64 ${page_size})
  %size.at = getelementptr i8, ptr %fresh, i64 16
  store i64 %size, ptr %size.at
  br label %start
start:
  %page = phi ptr [%ripe, %take], [%fresh, %grow]
  %cells = udiv i64 ${page_room}, %size
  %share = mul i64 %cells, 3
  %wanted = lshr i64 %share, 3
  store i64 %wanted, ptr %page
  %span = mul i64 %cells, %size
  %first = getelementptr i8, ptr %page, i64 ${first_cell}
  %end = getelementptr i8, ptr %first, i64 %span
  %back = sub i64 0, %size
  %unused = getelementptr i8, ptr %page, i64 24
  br i1 %none, label %mark, label %scan
mark:
  %new.after = phi ptr [%end, %start], [%new, %mark]
  %new = getelementptr i8, ptr %new.after, i64 %back
  %flags.at = getelementptr i8, ptr %new, i64 -8
  store i64 1, ptr %flags.at
  %all.marked = icmp eq ptr %new, %first
  br i1 %all.marked, label %scan, label %mark
scan:
  %after = phi ptr [%end, %start], [%end, %mark], [%cell, %scan]
  %free = phi ptr [null, %start], [null, %mark], [%free.now, %scan]
  %cell = getelementptr i8, ptr %after, i64 %back
  %class = call ptr @at(ptr %cell, i64 8)
  %is.free = icmp eq ptr %class, null
  %link.at = select i1 %is.free, ptr %cell, ptr %unused, !unpredictable !{}
  store ptr %free, ptr %link.at
  %free.now = select i1 %is.free, ptr %cell, ptr %free, !unpredictable !{}
  %finished = icmp eq ptr %cell, %first
  br i1 %finished, label %done, label %scan
done:
  ret ptr %free.now
}

; An idle page. A new chunk is cut into those; the word after its last page links the chunks.
define internal ptr @new_page() nounwind noinline {
entry:
  %grown = load i64, ptr ${grown}
  %grown.more = add i64 %grown, ${page_size}
  store i64 %grown.more, ptr ${grown}
  br label %try
try:
  %idle = load ptr, ptr ${idle_pages}
  %none = icmp eq ptr %idle, null
  br i1 %none, label %get, label %take
take:
  %others = call ptr @at(ptr %idle, i64 8)
  store ptr %others, ptr ${idle_pages}
  ret ptr %idle
get:
  %chunk = call ptr @aligned_alloc(i64 ${page_size}, i64 ${chunk_size})
  %failed = icmp eq ptr %chunk, null
  br i1 %failed, label %retry, label %note
retry:
  call void @out_of_memory()
  br label %try
note:
  %earlier = load ptr, ptr ${chunks}
  %link.at = getelementptr i8, ptr %chunk, i64 ${chunk_link}
  store ptr %earlier, ptr %link.at
  store ptr %chunk, ptr ${chunks}
  br label %carve
carve:
  %offset = phi i64 [${chunk_link}, %note], [%offset.less, %carve]
  %following = phi ptr [null, %note], [%page, %carve]
  %offset.less = sub i64 %offset, ${page_size}
  %page = getelementptr i8, ptr %chunk, i64 %offset.less
  %next.at = getelementptr i8, ptr %page, i64 8
  store ptr %following, ptr %next.at
  %size.at = getelementptr i8, ptr %page, i64 16
  store i64 0, ptr %size.at
  store ptr %page, ptr ${idle_pages}
  %carved = icmp eq i64 %offset.less, 0
  br i1 %carved, label %try, label %carve
}

; Has the collector track the records in a page that have a mutable field.
define void @track_mutable(ptr %page, i64 %size) nounwind {
entry:
  br label %test
test:
  %offset = phi i64 [0, %entry], [%offset.next, %step]
  %offset.next = add i64 %offset, %size
  %fits = icmp ule i64 %offset.next, ${page_room}
  br i1 %fits, label %look, label %done
look:
  %first = getelementptr i8, ptr %page, i64 ${first_cell}
  %cell = getelementptr i8, ptr %first, i64 %offset
  %class = call ptr @at(ptr %cell, i64 8)
  %is.free = icmp eq ptr %class, null
  br i1 %is.free, label %step, label %live
live:
  %shape.at = getelementptr i8, ptr %class, i64 ${class_shape}
  %shape = load i64, ptr %shape.at
  %is.mutable = icmp ugt i64 %shape, 131071
  %tracking = call ptr @at(ptr %cell, i64 -16)
  %is.untracked = icmp eq ptr %tracking, null
  %is.wanted = and i1 %is.mutable, %is.untracked
  br i1 %is.wanted, label %track, label %step
track:
  call void @PyObject_GC_Track(ptr %cell)
  br label %step
step:
  br label %test
done:
  ret void
}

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

define void @copy_references(ptr %target, ptr %source, i64 %count) nounwind {
entry:
  %none = icmp slt i64 %count, 1
  br i1 %none, label %done, label %keep
keep:
  %i = phi i64 [0, %entry], [%i.next, %keep]
  %new.at = getelementptr ptr, ptr %source, i64 %i
  %new = load ptr, ptr %new.at
  call void @retain(ptr %new)
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %keep, label %drop
drop:
  %j = phi i64 [0, %keep], [%j.next, %drop]
  %old.at = getelementptr ptr, ptr %target, i64 %j
  %old = load ptr, ptr %old.at
  call void @release(ptr %old)
  %j.next = add i64 %j, 1
  %again = icmp slt i64 %j.next, %count
  br i1 %again, label %drop, label %move
move:
  %size = shl i64 %count, 3
  call ptr @memmove(ptr %target, ptr %source, i64 %size)
  br label %done
done:
  ret void
}

define i1 @is_instance(ptr %object, ptr %wanted) nounwind {
  %class = call ptr @at(ptr %object, i64 8)
  %answer = call i32 @PyType_IsSubtype(ptr %class, ptr %wanted)
  %yes = icmp ne i32 %answer, 0
  ret i1 %yes
}

; ---- Text

define i64 @order_of_texts(ptr %a, ptr %b) nounwind {
  %order = call i32 @PyUnicode_Compare(ptr %a, ptr %b)
  %wide = sext i32 %order to i64
  ret i64 %wide
}

define i1 @same_text(ptr %a, ptr %b) nounwind {
  %identical = icmp eq ptr %a, %b
  br i1 %identical, label %yes, label %lengths
lengths:
  %a.length = call ptr @at(ptr %a, i64 16)
  %b.length = call ptr @at(ptr %b, i64 16)
  %as.long = icmp eq ptr %a.length, %b.length
  br i1 %as.long, label %contents, label %no
contents:
  %a.state = call ptr @at(ptr %a, i64 ${text_state})
  %b.state = call ptr @at(ptr %b, i64 ${text_state})
  %a.bits = ptrtoint ptr %a.state to i64
  %b.bits = ptrtoint ptr %b.state to i64
  %common = and i64 %a.bits, %b.bits
  %ascii = and i64 %common, ${text_is_ascii}
  %both.ascii = icmp ne i64 %ascii, 0
  br i1 %both.ascii, label %bytes, label %characters
bytes:
  %a.data = getelementptr i8, ptr %a, i64 ${ascii_data}
  %b.data = getelementptr i8, ptr %b, i64 ${ascii_data}
  %size = ptrtoint ptr %a.length to i64
  %difference = call i32 @memcmp(ptr %a.data, ptr %b.data, i64 %size)
  %same = icmp eq i32 %difference, 0
  ret i1 %same
characters:
  %order = call i32 @PyUnicode_Compare(ptr %a, ptr %b)
  %equal = icmp eq i32 %order, 0
  ret i1 %equal
yes:
  ret i1 true
no:
  ret i1 false
}

define i64 @text_hash(ptr %text) nounwind {
  %hash.at = getelementptr i8, ptr %text, i64 ${text_hash}
  %hash = load i64, ptr %hash.at
  %unknown = icmp eq i64 %hash, -1
  br i1 %unknown, label %compute, label %done
compute:
  %computed = tail call i64 @PyObject_Hash(ptr %text)
  ret i64 %computed
done:
  ret i64 %hash
}

define ptr @character(i64 %code) nounwind {
  %is.ascii = icmp ult i64 %code, 128
  br i1 %is.ascii, label %listed, label %other
listed:
  %text.at = getelementptr ptr, ptr ${ascii_characters}, i64 %code
  %text = load ptr, ptr %text.at
  call void @retain(ptr %text)
  ret ptr %text
other:
  %is.valid = icmp ult i64 %code, 1114112
  %valid = select i1 %is.valid, i64 %code, i64 -1
  %narrow = trunc i64 %valid to i32
  %made = tail call ptr @PyUnicode_FromOrdinal(i32 %narrow)
  ret ptr %made
}

define ptr @decimal_text(i64 %number) nounwind {
entry:
  %digits = alloca [24 x i8]
  %negative = icmp slt i64 %number, 0
  %opposite = sub i64 0, %number
  %magnitude = select i1 %negative, i64 %opposite, i64 %number
  br label %digit
digit:
  %rest = phi i64 [%magnitude, %entry], [%tens, %digit]
  %end = phi i64 [24, %entry], [%start, %digit]
  %tens = udiv i64 %rest, 10
  %units = urem i64 %rest, 10
  %small = trunc i64 %units to i8
  %code = add i8 %small, 48
  %start = add i64 %end, -1
  %code.at = getelementptr i8, ptr %digits, i64 %start
  store i8 %code, ptr %code.at
  %more = icmp ne i64 %tens, 0
  br i1 %more, label %digit, label %sign
sign:
  %sign.at = getelementptr i8, ptr %code.at, i64 -1
  store i8 45, ptr %sign.at
  %extra = sext i1 %negative to i64
  %first = add i64 %start, %extra
  %length = sub i64 24, %first
  %text = call ptr @PyUnicode_New(i64 %length, i32 127)
  %failed = icmp eq ptr %text, null
  br i1 %failed, label %done, label %copy
copy:
  %data = getelementptr i8, ptr %text, i64 ${ascii_data}
  %source = getelementptr i8, ptr %digits, i64 %first
  call ptr @memmove(ptr %data, ptr %source, i64 %length)
  br label %done
done:
  ret ptr %text
}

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

; The cache holds both the class and the entry for good, so the table borrows them.
define ptr @fill_table(ptr %link, ptr %row, ptr %cache, ptr %class) nounwind {
  %top = call ptr @stack_of(ptr %link)
  store ptr %link, ptr %top
  %entry = call ptr @PyObject_GetItem(ptr %cache, ptr %class)
  store ptr null, ptr %top
  %failed = icmp eq ptr %entry, null
  br i1 %failed, label %done, label %fill
fill:
  call void @release(ptr %entry)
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
  br i1 %none, label %done, label %note
note:
  %noted = call ptr @call_handler(ptr %link, ptr ${on_crossing}, ptr %error, ptr %calls, ptr ${none})
  call void @release(ptr %noted)
  call void @PyErr_Clear()
  br label %done
done:
  ret ptr %error
}

; Leaves a unit with an exception, from where its link says that it is.
define %pair @unwind(ptr %link, ptr %given) nounwind {
  %calls = call ptr @at(ptr %link, i64 8)
  %error = call ptr @catch(ptr %link, ptr %given, ptr %calls)
  %class = call ptr @at(ptr %error, i64 8)
  call void @retain(ptr %class)
  %traceback = call ptr @PyException_GetTraceback(ptr %error)
  call void @PyErr_Restore(ptr %class, ptr %error, ptr %traceback)
  ret %pair { i64 0, i64 4 }
}

; The guard goes in the first of the saved words.
define %pair @deoptimize(ptr %link, ptr %exit, ptr %guard, ptr %words, i1 %throws) nounwind {
entry:
  br i1 %throws, label %take, label %clear
take:
  %pending = call ptr @take_error()
  br label %resume
clear:
  call void @PyErr_Clear()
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
  call i32 @usleep(i32 ${poll_microseconds})
  store volatile i64 ${stack_size}, ptr ${limit}
  ret void
}

; Runs a little Python, which serves signals, other threads and the collector. True if that raised.
define preserve_allcc i1 @poll(ptr %link) nounwind {
entry:
  %limit = load volatile i64, ptr ${limit}
  %is.due = icmp ne i64 %limit, ${stack_reserve}
  br i1 %is.due, label %restart, label %serve
restart:
  store volatile i64 ${stack_reserve}, ptr ${limit}
  %thread = call i64 @PyThread_start_new_thread(ptr @timer, ptr null)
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
  %result = call ptr @call_handler(ptr %link, ptr ${on_poll}, ptr %full, ptr ${none}, ptr ${none})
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
  %tuple = call ptr @box(i64 %count, i64 -1)
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  br label %pack
pack:
  %j = phi i64 [0, %interpret], [%j.next, %put]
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
  %answer = call ptr @call_handler(ptr %link, ptr ${on_interpret}, ptr %entry, ptr %tuple, ptr %mismatch)
  call void @release(ptr %tuple)
  %pair = call %pair @as_result(ptr %answer)
  ret %pair %pair
}

define internal ptr @run_stretch(ptr %entry, ptr %arguments) nounwind noinline {
  %link = alloca [4 x ptr]
  %top = call ptr @stack_of(ptr %link)
  %outer = load <2 x i64>, ptr %top, align 8
  %outer.at = getelementptr ptr, ptr %link, i64 2
  store <2 x i64> zeroinitializer, ptr %link, align 8
  store <2 x i64> %outer, ptr %outer.at, align 8
  store ptr null, ptr %top
  %root = getelementptr ptr, ptr %top, i64 1
  store ptr %link, ptr %root
  %items = getelementptr i8, ptr %arguments, i64 ${tuple_items}
  %count.at = getelementptr i8, ptr %arguments, i64 16
  %count = load i64, ptr %count.at
  %pair = call %pair @call_slowly(ptr %link, ptr %entry, i64 0, ptr %items, i64 %count)
  store <2 x i64> %outer, ptr %top, align 8
  %word = extractvalue %pair %pair, 0
  %tag = extractvalue %pair %pair, 1
  %boxed = call %pair @coerce(i64 %word, i64 %tag, i64 0)
  %result.word = extractvalue %pair %boxed, 0
  %result = inttoptr i64 %result.word to ptr
  ret ptr %result
}

define internal ptr @run_on(ptr %end, ptr %entry, ptr %arguments) nounwind noinline "frame-pointer"="all" {
  %old = call ptr @llvm.stacksave.p0()
  call void @llvm.stackrestore.p0(ptr %end)
  %result = notail call ptr @run_stretch(ptr %entry, ptr %arguments)
  call void @llvm.stackrestore.p0(ptr %old)
  ret ptr %result
}

; What Python calls, as a builtin bound to an entry, with a tuple of arguments. It moves to this thread's guest stack.
define ptr @enter(ptr %entry, ptr %arguments) nounwind {
start:
  %here = alloca i8
  br label %find
find:
  %stack = call ptr @PyThread_tss_get(ptr ${stack_key})
  %has.stack = icmp ne ptr %stack, null
  br i1 %has.stack, label %found, label %make
make:
  %made = call ptr @PyObject_Vectorcall(ptr ${on_new_thread}, ptr null, i64 0, ptr null)
  call void @release(ptr %made)
  %failed = icmp eq ptr %made, null
  br i1 %failed, label %give.up, label %find
give.up:
  ret ptr null
found:
  %current = call ptr @stack_of(ptr %here)
  %is.on = icmp eq ptr %current, %stack
  br i1 %is.on, label %nested, label %switch
switch:
  %end = getelementptr i8, ptr %stack, i64 ${stack_start}
${protect}
  %result = call ptr @run_on(ptr %end, ptr %entry, ptr %arguments)
${unprotect}
  ret ptr %result
nested:
  ; CPython 3.12 and 3.13 count C calls against a small limit. This stack has its own, so they are given back.
${credit}
  %inner = call ptr @run_stretch(ptr %entry, ptr %arguments)
${debit}
  ret ptr %inner
}

!0 = !{!"branch_weights", i32 1, i32 1000}
!1 = !{!"branch_weights", i32 20, i32 1}
