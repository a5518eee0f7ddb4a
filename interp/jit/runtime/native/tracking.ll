
; ---- Preparing a cycle collection (see collector.py)
;
; The walk marks what it has queued by a high bit of the count. No Python runs until the marks are gone.

declare i32 @PyList_Append(ptr, ptr)

; Has the collector track each record that the objects in a list reach through records, tuples and lists.
; The list is the queue, and so grows.
define void @track_reachable(ptr %queue) nounwind {
entry:
  %length.at = getelementptr i8, ptr %queue, i64 16
  %roots = load i64, ptr %length.at
  br label %test
test:
  %i = phi i64 [0, %entry], [%i.next, %walk]
  %length = load i64, ptr %length.at
  %more = icmp slt i64 %i, %length
  br i1 %more, label %walk, label %test.marks
walk:
  %object = call ptr @item_of(ptr %queue, i64 %i)
  %class = call ptr @at(ptr %object, i64 8)
  %traverse = call ptr @at(ptr %class, i64 ${class_traverse})
  call i32 %traverse(ptr %object, ptr @reach, ptr %queue)
  %i.next = add i64 %i, 1
  br label %test
test.marks:
  %j = phi i64 [%roots, %test], [%j.next, %unmark]
  %marked = icmp slt i64 %j, %length
  br i1 %marked, label %unmark, label %done
unmark:
  %queued = call ptr @item_of(ptr %queue, i64 %j)
  call void @flip_mark(ptr %queued)
  %j.next = add i64 %j, 1
  br label %test.marks
done:
  ret void
}

define internal ptr @item_of(ptr %list, i64 %index) alwaysinline {
  %items = call ptr @at(ptr %list, i64 24)
  %offset = shl i64 %index, 3
  %item = call ptr @at(ptr %items, i64 %offset)
  ret ptr %item
}

define internal void @flip_mark(ptr %object) alwaysinline {
  %count = load i64, ptr %object
  %flipped = xor i64 %count, u0x400000000000
  store i64 %flipped, ptr %object
  ret void
}

define internal i32 @reach(ptr %object, ptr %queue) nounwind {
entry:
  %count = load i64, ptr %object
  %mark = and i64 %count, u0x400000000000
  %is.new = icmp eq i64 %mark, 0
  br i1 %is.new, label %classify, label %done
classify:
  %class = call ptr @at(ptr %object, i64 8)
  %is.tuple = icmp eq ptr %class, ${tuple_class}
  %is.list = icmp eq ptr %class, ${list_class}
  br i1 %is.tuple, label %tuple, label %list
tuple:
  %capacity = call i64 @capacity_of(ptr %object)
  %is.ours = icmp ne i64 %capacity, 0
  br i1 %is.ours, label %track, label %enqueue
list:
  br i1 %is.list, label %enqueue, label %other
other:
  %flags.at = getelementptr i8, ptr %class, i64 ${class_flags}
  %flags = load i64, ptr %flags.at
  %made = and i64 %flags, ${class_is_made}
  %is.static = icmp eq i64 %made, 0
  br i1 %is.static, label %done, label %shaped
shaped:
  %shape = call ptr @at(ptr %class, i64 ${class_shape})
  %is.foreign = icmp eq ptr %shape, null
  br i1 %is.foreign, label %done, label %record
record:
  %tracking = call ptr @at(ptr %object, i64 -16)
  %is.untracked = icmp eq ptr %tracking, null
  br i1 %is.untracked, label %track, label %enqueue
track:
  call void @PyObject_GC_Track(ptr %object)
  br label %enqueue
enqueue:
  %status = call i32 @PyList_Append(ptr %queue, ptr %object)
  %has.room = icmp eq i32 %status, 0
  br i1 %has.room, label %note, label %skip
note:
  call void @flip_mark(ptr %object)
  br label %done
skip:
  call void @PyErr_Clear()
  br label %done
done:
  ret i32 0
}
