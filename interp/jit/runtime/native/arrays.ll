; Arrays. CPython takes longer to make and free a short one than a program takes to fill it, so a few dead ones of
; each capacity are kept as spares. A row of spares is a count, then the arrays, which are empty and untracked.

define internal ptr @spares(i64 %capacity, i64 %holds_objects) alwaysinline {
  %pair = shl i64 %capacity, 1
  %index = or i64 %pair, %holds_objects
  %row = getelementptr [${spares_words} x i64], ptr ${spare_arrays}, i64 %index
  ret ptr %row
}

; A spare, given this length, or null.
define internal ptr @take_spare(i64 %length, i64 %holds_objects) alwaysinline {
entry:
  %is.short = icmp ule i64 %length, ${longest_spare}
  br i1 %is.short, label %look, label %none
look:
  %row = call ptr @spares(i64 %length, i64 %holds_objects)
  %count = load i64, ptr %row
  %is.empty = icmp eq i64 %count, 0
  br i1 %is.empty, label %none, label %take
take:
  call i1 @add_to(ptr %row, i64 -1)
  %spare.at = getelementptr ptr, ptr %row, i64 %count
  %spare = load ptr, ptr %spare.at
  %length.at = getelementptr i8, ptr %spare, i64 16
  store i64 %length, ptr %length.at
  ret ptr %spare
none:
  ret ptr null
}

; `seed * length`, for a seed of one zero. Unless it `clears` them, the elements are whatever was in memory.
define ptr @new_numbers(ptr %seed, i64 %length, i64 %clears) nounwind {
entry:
  %bytes = shl i64 %length, 3
  %is.cleared = icmp ne i64 %clears, 0
  %spare = call ptr @take_spare(i64 %length, i64 0)
  %none = icmp eq ptr %spare, null
  br i1 %none, label %measure, label %reuse
reuse:
  %kind = call ptr @at(ptr %seed, i64 40)
  %kind.at = getelementptr i8, ptr %spare, i64 40
  store ptr %kind, ptr %kind.at
  br i1 %is.cleared, label %clear, label %reused
clear:
  %old.items = call ptr @at(ptr %spare, i64 24)
  call ptr @memset(ptr %old.items, i32 0, i64 %bytes)
  br label %reused
reused:
  ret ptr %spare
measure:
  %beyond.one = add i64 %length, -1
  %is.usual = icmp ult i64 %beyond.one, u0x100000000
  br i1 %is.usual, label %choose, label %repeat
choose:
  br i1 %is.cleared, label %cleared, label %raw
cleared:
  %zeros = call ptr @PyMem_Calloc(i64 %length, i64 8)
  br label %allocated
raw:
  %anything = call ptr @PyMem_Malloc(i64 %bytes)
  br label %allocated
allocated:
  %items = phi ptr [%zeros, %cleared], [%anything, %raw]
  %no.room = icmp eq ptr %items, null
  br i1 %no.room, label %repeat, label %make
make:
  %array = call ptr @PySequence_Repeat(ptr %seed, i64 0)
  %failed = icmp eq ptr %array, null
  br i1 %failed, label %fail, label %fill.in
fill.in:
  %length.at = getelementptr i8, ptr %array, i64 16
  store i64 %length, ptr %length.at
  %items.at = getelementptr i8, ptr %array, i64 24
  store ptr %items, ptr %items.at
  %capacity.at = getelementptr i8, ptr %array, i64 32
  store i64 %length, ptr %capacity.at
  ret ptr %array
fail:
  call void @PyMem_Free(ptr %items)
  ret ptr null
repeat:
  %made = tail call ptr @PySequence_Repeat(ptr %seed, i64 %length)
  ret ptr %made
}

; The same for a seed of one None.
define ptr @new_objects(ptr %seed, i64 %length) nounwind {
entry:
  %spare = call ptr @take_spare(i64 %length, i64 1)
  %none = icmp eq ptr %spare, null
  br i1 %none, label %make, label %start
start:
  %items = call ptr @at(ptr %spare, i64 24)
  call i1 @count(ptr ${none}, i64 %length)
  br label %fill
fill:
  %left = phi i64 [%length, %start], [%index, %fill]
  %index = add i64 %left, -1
  %item.at = getelementptr ptr, ptr %items, i64 %index
  store ptr ${none}, ptr %item.at
  %is.full = icmp eq i64 %index, 0
  br i1 %is.full, label %done, label %fill
done:
  call void @PyObject_GC_Track(ptr %spare)
  ret ptr %spare
make:
  %made = tail call ptr @PySequence_Repeat(ptr %seed, i64 %length)
  ret ptr %made
}

; Frees what is not a record, or makes it a spare. Items that die with it join those that wait: see `deallocate`.
define internal ptr @free_foreign(ptr %object, ptr %class, ptr %waiting) nounwind alwaysinline {
entry:
  %is.tuple = icmp eq ptr %class, ${tuple_class}
  br i1 %is.tuple, label %tuple, label %sequence
tuple:
  %waiting.more = call ptr @spare_tuple(ptr %object, ptr %waiting)
  %is.refused = icmp eq ptr %waiting.more, null
  br i1 %is.refused, label %free, label %emptied
emptied:
  ret ptr %waiting.more
sequence:
  %is.list = icmp eq ptr %class, ${list_class}
  %is.array = icmp eq ptr %class, ${array_class}
  %is.either = or i1 %is.list, %is.array
  br i1 %is.either, label %measure, label %other
other:
  %is.text = icmp eq ptr %class, ${text_class}
  br i1 %is.text, label %text, label %free
text:
  %is.spared = call i1 @spare_text(ptr %object)
  br i1 %is.spared, label %spared, label %free
spared:
  ret ptr %waiting
measure:
  %capacity.at = getelementptr i8, ptr %object, i64 32
  %capacity = load i64, ptr %capacity.at
  %beyond.one = add i64 %capacity, -1
  %is.short = icmp ult i64 %beyond.one, ${longest_spare}
  br i1 %is.short, label %look, label %free
look:
  %holds_objects = zext i1 %is.list to i64
  %row = call ptr @spares(i64 %capacity, i64 %holds_objects)
  %count = load i64, ptr %row
  %place = add i64 %count, 1
  %has.place = icmp ult i64 %place, ${spares_words}
  %elements = mul i64 %place, %capacity
  %is.little = icmp ule i64 %elements, ${spare_elements}
  %has.room = and i1 %has.place, %is.little
  br i1 %has.room, label %sort, label %free
sort:
  %length.at = getelementptr i8, ptr %object, i64 16
  %length = load i64, ptr %length.at
  %items = call ptr @at(ptr %object, i64 24)
  br i1 %is.list, label %empty, label %numbers
numbers:
  %kind = call ptr @at(ptr %object, i64 40)
  %ints = call ptr @at(ptr ${zero_int}, i64 40)
  %floats = call ptr @at(ptr ${zero_float}, i64 40)
  %weak = call ptr @at(ptr %object, i64 48)
  %is.ints = icmp eq ptr %kind, %ints
  %is.floats = icmp eq ptr %kind, %floats
  %is.words = or i1 %is.ints, %is.floats
  %is.unwatched = icmp eq ptr %weak, null
  %will.do = and i1 %is.words, %is.unwatched
  br i1 %will.do, label %keep, label %free
empty:
  %left = phi i64 [%length, %sort], [%index, %item], [%index, %defer]
  %waiting.now = phi ptr [%waiting, %sort], [%waiting.now, %item], [%child, %defer]
  %none.left = icmp eq i64 %left, 0
  br i1 %none.left, label %keep, label %item
item:
  %index = add i64 %left, -1
  %child.at = getelementptr ptr, ptr %items, i64 %index
  %child = load ptr, ptr %child.at
  %dead = call i1 @drop(ptr %child)
  br i1 %dead, label %defer, label %empty
defer:
  store ptr %waiting.now, ptr %child
  br label %empty
keep:
  %waiting.after = phi ptr [%waiting, %numbers], [%waiting.now, %empty]
  store i64 1, ptr %object
  call void @PyObject_GC_UnTrack(ptr %object)  ; a collection under way would go on to clear it
  store i64 0, ptr %length.at
  store i64 %place, ptr %row
  %spare.at = getelementptr ptr, ptr %row, i64 %place
  store ptr %object, ptr %spare.at
  ret ptr %waiting.after
free:
  store i64 0, ptr %object
  %deallocator = call ptr @at(ptr %class, i64 ${class_deallocator})
  call void %deallocator(ptr %object)
  ret ptr %waiting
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
