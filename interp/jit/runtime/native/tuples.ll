; Tuples. The base tier makes one for each frame, so they come from lists of spares, and may have room to grow.
;
; Such a tuple starts untracked, as a record does. The word of the collector's head that this leaves free holds its
; capacity, times 256. CPython overwrites that if it ever tracks the tuple, which is then like any other.
; A list of spares is a count and the first of them. A spare's first item is the next.

declare i64 @llvm.abs.i64(i64, i1)
declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare i64 @llvm.ctpop.i64(i64)

define internal i64 @length_of(ptr %sequence) alwaysinline {
  %length.at = getelementptr i8, ptr %sequence, i64 16
  %length = load i64, ptr %length.at
  ret i64 %length
}

; Zero for a tuple that CPython made or has tracked.
define internal i64 @capacity_of(ptr %tuple) alwaysinline {
  %tracking = call ptr @at(ptr %tuple, i64 -16)
  %mark.at = getelementptr i8, ptr %tuple, i64 -8
  %mark = load i64, ptr %mark.at
  %marked = lshr i64 %mark, 8
  %is.untracked = icmp eq ptr %tracking, null
  %capacity = select i1 %is.untracked, i64 %marked, i64 0
  ret i64 %capacity
}

define internal ptr @spare_tuples_of(i64 %capacity) alwaysinline {
  %offset = shl i64 %capacity, 3
  %list = getelementptr i8, ptr ${spare_tuples}, i64 %offset
  ret ptr %list
}

define internal void @set_length(ptr %tuple, i64 %length) alwaysinline {
  %hash.at = getelementptr i8, ptr %tuple, i64 ${tuple_hash}
  store i64 -1, ptr %hash.at
  %length.at = getelementptr i8, ptr %tuple, i64 16
  store i64 %length, ptr %length.at
  ret void
}

; The length is not zero. The caller fills in every item before anything else can run.
define internal ptr @new_tuple(i64 %length, i64 %room) alwaysinline {
entry:
  %wanted = add i64 %length, %room
  %capacity = or i64 %wanted, 1  ; an odd one fills its block of the heap
  %is.short = icmp ule i64 %capacity, ${longest_spare_tuple}
  br i1 %is.short, label %look, label %make, !prof !1
look:
  %list = call ptr @spare_tuples_of(i64 %capacity)
  %first.at = getelementptr i8, ptr %list, i64 8
  %spare = load ptr, ptr %first.at
  %is.out = icmp eq ptr %spare, null
  br i1 %is.out, label %make, label %take, !prof !0
take:
  %others = call ptr @at(ptr %spare, i64 ${tuple_items})
  store ptr %others, ptr %first.at
  call i1 @add_to(ptr %list, i64 -1)
  br label %done
make:
  %made = call ptr @untracked_tuple(i64 %capacity)
  br label %done
done:
  %tuple = phi ptr [%spare, %take], [%made, %make]
  call void @set_length(ptr %tuple, i64 %length)
  ret ptr %tuple
}

define internal ptr @untracked_tuple(i64 %capacity) nounwind noinline {
  %tuple = call ptr @box(i64 %capacity, i64 -1)
  call void @PyObject_GC_UnTrack(ptr %tuple)
  %mark = shl i64 %capacity, 8
  %mark.at = getelementptr i8, ptr %tuple, i64 -8
  store i64 %mark, ptr %mark.at
  ret ptr %tuple
}

define ptr @blank_tuple(i64 %length) nounwind {
  %tuple = call ptr @new_tuple(i64 %length, i64 0)
  ret ptr %tuple
}

; Makes a dead tuple a spare, and gives the list of what waits to be freed; or gives null if it cannot be one.
define internal ptr @spare_tuple(ptr %tuple, ptr %waiting) alwaysinline {
entry:
  %capacity = call i64 @capacity_of(ptr %tuple)
  %beyond.one = add i64 %capacity, -1
  %is.short = icmp ult i64 %beyond.one, ${longest_spare_tuple}
  br i1 %is.short, label %look, label %no, !prof !1
look:
  %list = call ptr @spare_tuples_of(i64 %capacity)
  %count = load i64, ptr %list
  %has.room = icmp ult i64 %count, ${most_spare_tuples}
  %length = call i64 @length_of(ptr %tuple)
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  br i1 %has.room, label %item, label %no, !prof !1
item:
  %left = phi i64 [%length, %look], [%index, %next]
  %waiting.now = phi ptr [%waiting, %look], [%waiting.next, %next]
  %index = add i64 %left, -1
  %child.at = getelementptr ptr, ptr %items, i64 %index
  %child = load ptr, ptr %child.at
  %dead = call i1 @drop(ptr %child)
  br i1 %dead, label %defer, label %next
defer:
  store ptr %waiting.now, ptr %child
  br label %next
next:
  %waiting.next = phi ptr [%waiting.now, %item], [%child, %defer]
  %is.empty = icmp eq i64 %index, 0
  br i1 %is.empty, label %keep, label %item
keep:
  store i64 1, ptr %tuple
  %first.at = getelementptr i8, ptr %list, i64 8
  %others = load ptr, ptr %first.at
  store ptr %others, ptr %items
  store ptr %tuple, ptr %first.at
  call i1 @add_to(ptr %list, i64 1)
  ret ptr %waiting.next
no:
  ret ptr null
}

; `deallocate`, for what is known to be a tuple.
define void @deallocate_tuple(ptr %tuple) nounwind {
entry:
  %waiting = call ptr @spare_tuple(ptr %tuple, ptr inttoptr (i64 4096 to ptr))
  %is.refused = icmp eq ptr %waiting, null
  br i1 %is.refused, label %free, label %items, !prof !0
free:
  tail call void @deallocate(ptr %tuple)
  ret void
items:
  tail call void @free_waiting(ptr %tuple, ptr %waiting)
  ret void
}

; Fills in items with new references. Gives the place after them.
define internal ptr @share_items(ptr %target, ptr %source, i64 %count) alwaysinline {
entry:
  %none = icmp eq i64 %count, 0
  br i1 %none, label %done, label %item
item:
  %index = phi i64 [0, %entry], [%index.next, %item]
  %from = getelementptr ptr, ptr %source, i64 %index
  %to = getelementptr ptr, ptr %target, i64 %index
  %value = load ptr, ptr %from
  call void @retain(ptr %value)
  store ptr %value, ptr %to
  %index.next = add i64 %index, 1
  %more = icmp ult i64 %index.next, %count
  br i1 %more, label %item, label %done
done:
  %after = getelementptr ptr, ptr %target, i64 %count
  ret ptr %after
}

define internal ptr @copy_tuple(ptr %source, i64 %length, i64 %room) alwaysinline {
entry:
  %is.empty = icmp eq i64 %length, 0
  br i1 %is.empty, label %empty, label %copy
empty:
  call void @retain(ptr ${empty_tuple})
  ret ptr ${empty_tuple}
copy:
  %tuple = call ptr @new_tuple(i64 %length, i64 %room)
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  call ptr @share_items(ptr %items, ptr %source, i64 %length)
  ret ptr %tuple
}

; `first + words + last`.
define ptr @join_tuples(ptr %first, ptr %last, ptr %words, i64 %count) nounwind {
entry:
  %before = call i64 @length_of(ptr %first)
  %after = call i64 @length_of(ptr %last)
  %ends = add i64 %before, %after
  %length = add i64 %ends, %count
  %is.empty = icmp eq i64 %length, 0
  br i1 %is.empty, label %empty, label %join
empty:
  call void @retain(ptr ${empty_tuple})
  ret ptr ${empty_tuple}
join:
  %tuple = call ptr @new_tuple(i64 %length, i64 0)
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  %first.items = getelementptr i8, ptr %first, i64 ${tuple_items}
  %last.items = getelementptr i8, ptr %last, i64 ${tuple_items}
  %middle = call ptr @share_items(ptr %items, ptr %first.items, i64 %before)
  %rest = call ptr @share_items(ptr %middle, ptr %words, i64 %count)
  call ptr @share_items(ptr %rest, ptr %last.items, i64 %after)
  ret ptr %tuple
}

define internal i64 @slice_bound(i64 %bound, i64 %length) alwaysinline {
  %is.negative = icmp slt i64 %bound, 0
  %from.end = add i64 %bound, %length
  %counted = select i1 %is.negative, i64 %from.end, i64 %bound
  %at.least = call i64 @llvm.smax.i64(i64 %counted, i64 0)
  %clamped = call i64 @llvm.smin.i64(i64 %at.least, i64 %length)
  ret i64 %clamped
}

define ptr @slice_tuple(ptr %tuple, i64 %start, i64 %end) nounwind {
  %length = call i64 @length_of(ptr %tuple)
  %from = call i64 @slice_bound(i64 %start, i64 %length)
  %to = call i64 @slice_bound(i64 %end, i64 %length)
  %span = sub i64 %to, %from
  %count = call i64 @llvm.smax.i64(i64 %span, i64 0)
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  %source = getelementptr ptr, ptr %items, i64 %from
  %slice = call ptr @copy_tuple(ptr %source, i64 %count, i64 0)
  ret ptr %slice
}

; The next three are those of framework/tuples.py.
define ptr @roomy_tuple(ptr %tuple, i64 %room) nounwind {
entry:
  %needs.none = icmp eq i64 %room, 0
  br i1 %needs.none, label %same, label %copy
same:
  call void @retain(ptr %tuple)
  ret ptr %tuple
copy:
  %length = call i64 @length_of(ptr %tuple)
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  %copied = call ptr @copy_tuple(ptr %items, i64 %length, i64 %room)
  ret ptr %copied
}

define ptr @push_item(ptr %tuple, ptr %item) nounwind {
entry:
  %length = call i64 @length_of(ptr %tuple)
  %longer = add i64 %length, 1
  %capacity = call i64 @capacity_of(ptr %tuple)
  %has.room = icmp ult i64 %length, %capacity
  br i1 %has.room, label %in.place, label %copy
in.place:
  call i1 @add_to(ptr %tuple, i64 1)
  call void @set_length(ptr %tuple, i64 %longer)
  br label %add
copy:
  %room = call i64 @llvm.smax.i64(i64 %length, i64 6)
  %copied = call ptr @new_tuple(i64 %longer, i64 %room)
  %source = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  %target = getelementptr i8, ptr %copied, i64 ${tuple_items}
  call ptr @share_items(ptr %target, ptr %source, i64 %length)
  br label %add
add:
  %result = phi ptr [%tuple, %in.place], [%copied, %copy]
  %items = getelementptr i8, ptr %result, i64 ${tuple_items}
  %item.at = getelementptr ptr, ptr %items, i64 %length
  call void @retain(ptr %item)
  store ptr %item, ptr %item.at
  ret ptr %result
}

define ptr @replace_item(ptr %tuple, i64 %index, ptr %item) nounwind {
entry:
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  %old.at = getelementptr ptr, ptr %items, i64 %index
  %old = load ptr, ptr %old.at
  %is.same = icmp eq ptr %old, %item
  br i1 %is.same, label %same, label %copy
same:
  call void @retain(ptr %tuple)
  ret ptr %tuple
copy:
  %length = call i64 @length_of(ptr %tuple)
  %copied = call ptr @copy_tuple(ptr %items, i64 %length, i64 0)
  %new.items = getelementptr i8, ptr %copied, i64 ${tuple_items}
  %new.at = getelementptr ptr, ptr %new.items, i64 %index
  call i1 @drop(ptr %old)
  call void @retain(ptr %item)
  store ptr %item, ptr %new.at
  ret ptr %copied
}
