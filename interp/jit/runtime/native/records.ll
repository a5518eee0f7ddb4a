; Allocating and freeing records.

define void @release(ptr %object) nounwind {
  %absent = icmp eq ptr %object, null
  br i1 %absent, label %done, label %count
count:
  %dead = call i1 @drop(ptr %object)
  br i1 %dead, label %free, label %done
free:
  tail call void @deallocate(ptr %object)
  ret void
done:
  ret void
}

; Frees an object whose count is zero. It is also the deallocator of each class that compiled code allocates.
; It does not recurse: what dies with a record waits in a list threaded through the counts. That list ends in
; a number other than zero, so that the collector takes none of them for garbage.
define void @deallocate(ptr %object) nounwind {
  tail call void @free_plain(ptr %object, ptr inttoptr (i64 4096 to ptr))
  ret void
}

; Goes on with the objects that wait. This and the next two call each other last, and so use no stack.
define internal void @free_waiting(ptr %first, ptr %waiting) nounwind alwaysinline {
entry:
  %empty = icmp eq ptr %waiting, inttoptr (i64 4096 to ptr)
  br i1 %empty, label %done, label %advance
advance:
  %rest = load ptr, ptr %waiting
  store i64 0, ptr %waiting
  musttail call void @free_plain(ptr %waiting, ptr %rest)
  ret void
done:
  ret void
}

define internal void @free_other(ptr %object, ptr %waiting) nounwind noinline {
entry:
  %class = call ptr @at(ptr %object, i64 8)
  %deallocator = call ptr @at(ptr %class, i64 ${class_deallocator})
  %is.ours = icmp eq ptr %deallocator, @deallocate
  br i1 %is.ours, label %seen, label %foreign
seen:
  %shape.at = getelementptr i8, ptr %class, i64 ${class_shape}
  %shape = load i16, ptr %shape.at
  %references = zext i16 %shape to i64
  %waiting.seen = call ptr @free_seen(ptr %object, i64 %references, ptr %waiting)
  musttail call void @free_waiting(ptr %object, ptr %waiting.seen)
  ret void
foreign:
  %waiting.foreign = call ptr @free_foreign(ptr %object, ptr %class, ptr %waiting)
  musttail call void @free_waiting(ptr %object, ptr %waiting.foreign)
  ret void
}

; It calls nothing that returns, and so saves no register.
define internal void @free_plain(ptr %first, ptr %others) nounwind noinline {
entry:
  br label %next
next:
  %object = phi ptr [%first, %entry], [%waiting.after, %advance], [%child.1, %field.1]
  %waiting = phi ptr [%others, %entry], [%rest, %advance], [%waiting.1, %field.1]
  %class = call ptr @at(ptr %object, i64 8)
  %deallocator = call ptr @at(ptr %class, i64 ${class_deallocator})
  %is.ours = icmp eq ptr %deallocator, @deallocate
  br i1 %is.ours, label %record, label %foreign, !prof !1
foreign:
  musttail call void @free_if_number(ptr %object, ptr %waiting)
  ret void
other:
  musttail call void @free_other(ptr %object, ptr %waiting)
  ret void
record:
  %shape.at = getelementptr i8, ptr %class, i64 ${class_shape}
  %shape = load i16, ptr %shape.at
  %references = zext i16 %shape to i64
  %flags = call ptr @at(ptr %object, i64 -8)
  %is.plain = icmp eq ptr %flags, inttoptr (i64 1 to ptr)
  br i1 %is.plain, label %plain, label %other, !prof !1
plain:
  %child.1 = call ptr @at(ptr %object, i64 16)  ; before any store, which a load may have to wait for
  call i1 @add_to(ptr %class, i64 -1)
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
  %dead.1 = call i1 @drop(ptr %child.1)
  br i1 %dead.1, label %next, label %finished
finished:
  %waiting.after = phi ptr [%waiting, %plain], [%waiting.1, %field.1]
  %empty = icmp eq ptr %waiting.after, inttoptr (i64 4096 to ptr)
  br i1 %empty, label %done, label %advance
advance:
  %rest = load ptr, ptr %waiting.after
  store i64 0, ptr %waiting.after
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
  call i1 @add_to(ptr %class, i64 -1)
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
  %is.ripe = call i1 @add_to(ptr %page, i64 -1)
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

; The cell that the next record of a class is to have. It stays free until it is taken.
define internal ptr @free_cell(ptr %class) alwaysinline {
entry:
  %size = call i64 @cell_size(ptr %class)
  %spare = call ptr @at(ptr ${free_cells}, i64 %size)
  %is.out = icmp eq ptr %spare, null
  br i1 %is.out, label %refill, label %done, !prof !0
refill:
  %swept = call preserve_mostcc ptr @sweep(i64 %size)
  br label %done
done:
  %cell = phi ptr [%spare, %entry], [%swept, %refill]
  ret ptr %cell
}

define internal ptr @take_cell(ptr %class, ptr %cell) alwaysinline {
  %size = call i64 @cell_size(ptr %class)
  %list = getelementptr i8, ptr ${free_cells}, i64 %size
  %gap = load i64, ptr %cell
  %end = getelementptr i8, ptr %cell, i64 %size
  %following = getelementptr i8, ptr %end, i64 %gap
  store ptr %following, ptr %list
  store i64 1, ptr %cell
  %class.at = getelementptr i8, ptr %cell, i64 8
  store ptr %class, ptr %class.at
  call i1 @add_to(ptr %class, i64 1)
  %deallocator.at = getelementptr i8, ptr %class, i64 ${class_deallocator}
  store ptr @deallocate, ptr %deallocator.at
  ret ptr %cell
}

define internal i64 @cell_size(ptr %class) alwaysinline {
  %basic.at = getelementptr i8, ptr %class, i64 ${class_size}
  %basic = load i64, ptr %basic.at
  %size = add i64 %basic, 16
  ret i64 %size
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
; Gives the first of them, which is still on the list. A free cell's count says how many bytes lie between it and
; the next. That is zero as a cell dies, so a page whose cells have all died is a list already.
; The four pages that ripened last are likely to be still dying, and are passed over unless they have finished.
define preserve_mostcc ptr @sweep(i64 %size) nounwind {
entry:
  call i1 @add_to(ptr ${swept}, i64 1)
  %list = getelementptr i8, ptr ${ripe_pages}, i64 %size
  %cells = udiv i64 ${page_room}, %size
  %share = mul i64 %cells, 3
  %wanted = lshr i64 %share, 3
  %all.dead = sub i64 %wanted, %cells
  br label %look
look:
  %link = phi ptr [%list, %entry], [%link.next, %judge]
  %passed = phi i64 [0, %entry], [%passed.next, %judge]
  %ripe = load ptr, ptr %link
  %none = icmp eq ptr %ripe, null
  br i1 %none, label %grow, label %judge
judge:
  %left = load i64, ptr %ripe
  %has.died = icmp eq i64 %left, %all.dead
  %has.waited = icmp eq i64 %passed, 4
  %will.do = or i1 %has.died, %has.waited
  %link.next = getelementptr i8, ptr %ripe, i64 8
  %passed.next = add i64 %passed, 1
  br i1 %will.do, label %take, label %look
take:
  %lowest = call ptr @take_lowest(ptr %link, ptr %ripe)
  br label %start
grow:
  %fresh = call ptr @new_page()
  call ptr @memset(ptr %fresh, i32 0, i64 ${page_size})
  %size.at = getelementptr i8, ptr %fresh, i64 16
  store i64 %size, ptr %size.at
  br label %start
start:
  %page = phi ptr [%lowest, %take], [%fresh, %grow]
  %is.fresh = phi i1 [false, %take], [true, %grow]
  %countdown = load i64, ptr %page
  %is.empty = icmp eq i64 %countdown, %all.dead
  store i64 %wanted, ptr %page
  %span = mul i64 %cells, %size
  %first = getelementptr i8, ptr %page, i64 ${first_cell}
  %end = getelementptr i8, ptr %first, i64 %span
  %back = sub i64 0, %size
  %unused = getelementptr i8, ptr %page, i64 24
  br i1 %is.fresh, label %mark, label %used
used:
  br i1 %is.empty, label %whole, label %scan
whole:
  %last = getelementptr i8, ptr %end, i64 %back
  %beyond = ptrtoint ptr %end to i64
  %to.null = sub i64 0, %beyond
  store i64 %to.null, ptr %last
  ret ptr %first
mark:
  %new.after = phi ptr [%end, %start], [%new, %mark]
  %new = getelementptr i8, ptr %new.after, i64 %back
  %flags.at = getelementptr i8, ptr %new, i64 -8
  store i64 1, ptr %flags.at
  %all.marked = icmp eq ptr %new, %first
  br i1 %all.marked, label %whole, label %mark
scan:
  %after = phi ptr [%end, %used], [%cell, %scan]
  %free = phi ptr [null, %used], [%free.now, %scan]
  %cell = getelementptr i8, ptr %after, i64 %back
  %class = call ptr @at(ptr %cell, i64 8)
  %is.free = icmp eq ptr %class, null
  %link.at = select i1 %is.free, ptr %cell, ptr %unused, !unpredictable !{}
  %from = ptrtoint ptr %after to i64
  %to = ptrtoint ptr %free to i64
  %gap = sub i64 %to, %from
  store i64 %gap, ptr %link.at
  %free.now = select i1 %is.free, ptr %cell, ptr %free, !unpredictable !{}
  %finished = icmp eq ptr %cell, %first
  br i1 %finished, label %done, label %scan
done:
  ret ptr %free.now
}

; Takes a page from a list. If it starts a row of neighbours that go down, they are reversed first.
define internal ptr @take_lowest(ptr %list, ptr %highest) alwaysinline {
entry:
  %rest.at = getelementptr i8, ptr %highest, i64 8
  br label %look
look:
  %first = phi ptr [%highest, %entry], [%next, %move]
  %next = load ptr, ptr %rest.at
  %below = getelementptr i8, ptr %first, i64 -${page_size}
  %is.below = icmp eq ptr %next, %below
  br i1 %is.below, label %move, label %take
move:
  %link.at = getelementptr i8, ptr %next, i64 8
  %rest = load ptr, ptr %link.at
  store ptr %rest, ptr %rest.at
  store ptr %first, ptr %link.at
  br label %look
take:
  %others = call ptr @at(ptr %first, i64 8)
  store ptr %others, ptr %list
  ret ptr %first
}

; An idle page. A new chunk is cut into those; the word after its last page links the chunks.
define internal ptr @new_page() nounwind noinline {
entry:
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
  %mutability = and i64 %shape, 131072
  %is.mutable = icmp ne i64 %mutability, 0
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
