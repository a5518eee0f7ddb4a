; The base tier's table, and its calls (see base/). A row is a key and a word; a key of zero marks a free row.
;
;   class + a selector's salt            the stencil for that method
;   a function's code + salt             the same for a function; a bound method's key adds its receiver's class
;   either of those + 1                  there is no stencil, so Python is called
;   class + the hash of a name           where that attribute is, and its tag

declare ptr @PyObject_VectorcallMethod(ptr, ptr, i64, ptr)
declare ptr @PyObject_GetAttr(ptr, ptr)
declare ptr @PyDict_GetItem(ptr, ptr)

define internal ptr @home_row(i64 %key) alwaysinline {
  %offset = and i64 %key, ${row_mask}
  %row = getelementptr i8, ptr ${rows}, i64 %offset
  ret ptr %row
}

; The key's row, or else the free one in which it would go.
define internal ptr @find_row(i64 %key) alwaysinline {
entry:
  br label %look
look:
  %place = phi i64 [%key, %entry], [%place.next, %other]
  %row = call ptr @home_row(i64 %place)
  %held = load i64, ptr %row
  %is.it = icmp eq i64 %held, %key
  br i1 %is.it, label %done, label %other, !prof !1
other:
  %place.next = add i64 %place, 16
  %is.free = icmp eq i64 %held, 0
  br i1 %is.free, label %done, label %look
done:
  ret ptr %row
}

; The word for a key, or zero.
define internal i64 @find_word(i64 %key) alwaysinline {
  %row = call ptr @find_row(i64 %key)
  %word.at = getelementptr i64, ptr %row, i64 1
  %word = load i64, ptr %word.at
  ret i64 %word
}

define void @forget_rows() nounwind noinline {
  call ptr @memset(ptr ${rows}, i32 0, i64 ${rows_bytes})
  store i64 0, ptr ${rows_used}
  ret void
}

define internal void @add_row(i64 %key, i64 %word) nounwind noinline {
entry:
  %used = load i64, ptr ${rows_used}
  %is.crowded = icmp ugt i64 %used, ${most_rows}
  br i1 %is.crowded, label %clear, label %add
clear:
  call void @forget_rows()
  br label %add
add:
  call i1 @add_to(ptr ${rows_used}, i64 1)
  %row = call ptr @find_row(i64 %key)
  store i64 %key, ptr %row
  %word.at = getelementptr i64, ptr %row, i64 1
  store i64 %word, ptr %word.at
  ret void
}

; Asks Python for a word. Gives -1 if that raised.
define internal i64 @ask(ptr %link, ptr %handler, ptr %a, ptr %b, i64 %number) nounwind noinline {
entry:
  %boxed = call ptr @box(i64 %number, i64 1)
  %answer = call ptr @call_handler(ptr %link, ptr %handler, ptr %a, ptr %b, ptr %boxed)
  call void @release(ptr %boxed)
  %failed = icmp eq ptr %answer, null
  br i1 %failed, label %raised, label %read
read:
  %unboxed = call { i64, i1 } @unbox_long(ptr %answer)
  call void @release(ptr %answer)
  %word = extractvalue { i64, i1 } %unboxed, 0
  ret i64 %word
raised:
  ret i64 -1
}

; ---- Calls

; The key of a callable, and the first word to pass to its stencil.
define internal %pair @callable_key(ptr %callable, i64 %salt) alwaysinline {
entry:
  %class = call ptr @at(ptr %callable, i64 8)
  %is.method = icmp eq ptr %class, ${method_class}
  br i1 %is.method, label %method, label %plain
method:
  %inner = call ptr @at(ptr %callable, i64 16)
  %receiver = call ptr @at(ptr %callable, i64 24)
  %inner.class = call ptr @at(ptr %inner, i64 8)
  %owner = call ptr @at(ptr %receiver, i64 8)
  %owner.word = ptrtoint ptr %owner to i64
  %scattered = mul i64 %owner.word, ${scatter}
  %method.salt = add i64 %salt, %scattered
  br label %plain
plain:
  %function = phi ptr [%callable, %entry], [%inner, %method]
  %its.class = phi ptr [%class, %entry], [%inner.class, %method]
  %first = phi ptr [%callable, %entry], [%receiver, %method]
  %its.salt = phi i64 [%salt, %entry], [%method.salt, %method]
  %is.function = icmp eq ptr %its.class, ${function_class}
  br i1 %is.function, label %coded, label %done
coded:
  %code = call ptr @at(ptr %function, i64 ${function_code})
  br label %done
done:
  %subject = phi ptr [%its.class, %plain], [%code, %coded]
  %subject.word = ptrtoint ptr %subject to i64
  %key = add i64 %subject.word, %its.salt
  %first.word = ptrtoint ptr %first to i64
  %half = insertvalue %pair poison, i64 %key, 0
  %both = insertvalue %pair %half, i64 %first.word, 1
  ret %pair %both
}

; A callable's stencil or zero, and the first word to pass to it.
define %pair @find_callable(ptr %callable, i64 %salt) nounwind {
  %keyed = call %pair @callable_key(ptr %callable, i64 %salt)
  %key = extractvalue %pair %keyed, 0
  %address = call i64 @find_word(i64 %key)
  %found = insertvalue %pair %keyed, i64 %address, 0
  ret %pair %found
}

; A stencil ignores the words that it does not take.
define internal ptr @call_stencil(i64 %address, ptr %link, ptr %first, ptr %words) alwaysinline {
  %stencil = inttoptr i64 %address to ptr
  %w1 = call ptr @at(ptr %words, i64 8)
  %w2 = call ptr @at(ptr %words, i64 16)
  %w3 = call ptr @at(ptr %words, i64 24)
  %w4 = call ptr @at(ptr %words, i64 32)
  %w5 = call ptr @at(ptr %words, i64 40)
  %w6 = call ptr @at(ptr %words, i64 48)
  %w7 = call ptr @at(ptr %words, i64 56)
  %w8 = call ptr @at(ptr %words, i64 64)
  %w9 = call ptr @at(ptr %words, i64 72)
  %result = call preserve_nonecc ptr %stencil(ptr %link, ptr %first, ptr %w1, ptr %w2, ptr %w3, ptr %w4, ptr %w5, ptr %w6, ptr %w7, ptr %w8, ptr %w9)
  ret ptr %result
}

; The whole of a call whose key was not in its home row. With no name, the receiver itself is called.
define ptr @send_slowly(ptr %link, ptr %name, i64 %salt, i64 %unpacked, ptr %words, i64 %count) nounwind {
entry:
  %receiver = load ptr, ptr %words
  %is.named = icmp ne ptr %name, null
  br i1 %is.named, label %named, label %nameless
named:
  %class = call ptr @at(ptr %receiver, i64 8)
  %class.word = ptrtoint ptr %class to i64
  %named.key = add i64 %class.word, %salt
  br label %look
nameless:
  %keyed = call %pair @callable_key(ptr %receiver, i64 %salt)
  %nameless.key = extractvalue %pair %keyed, 0
  %first.word = extractvalue %pair %keyed, 1
  %nameless.first = inttoptr i64 %first.word to ptr
  br label %look
look:
  %key = phi i64 [%named.key, %named], [%nameless.key, %nameless]
  %first = phi ptr [%receiver, %named], [%nameless.first, %nameless]
  %row = call ptr @find_row(i64 %key)
  %found = load <2 x i64>, ptr %row, align 8
  %known = extractelement <2 x i64> %found, i32 1
  %is.known = icmp ne i64 %known, 0
  br i1 %is.known, label %go.home, label %look.again
go.home:
  %home = call ptr @home_row(i64 %key)
  %displaced = load <2 x i64>, ptr %home, align 8
  store <2 x i64> %displaced, ptr %row, align 8
  store <2 x i64> %found, ptr %home, align 8
  br label %native
look.again:
  %other.key = add i64 %key, 1
  %lacking = call i64 @find_word(i64 %other.key)
  %has.none = icmp ne i64 %lacking, 0
  br i1 %has.none, label %python, label %ask
ask:
  %given.name = select i1 %is.named, ptr %name, ptr ${none}
  %high = shl i64 %unpacked, 8
  %shape = or i64 %high, %count
  %answer = call i64 @ask(ptr %link, ptr ${on_send}, ptr %receiver, ptr %given.name, i64 %shape)
  switch i64 %answer, label %note [i64 -1, label %raised  i64 0, label %note.none  i64 1, label %python]
note:
  call void @add_row(i64 %key, i64 %answer)
  br label %native
native:
  %address = phi i64 [%known, %go.home], [%answer, %note]
  %result = call ptr @call_stencil(i64 %address, ptr %link, ptr %first, ptr %words)
  ret ptr %result
note.none:
  call void @add_row(i64 %other.key, i64 1)
  br label %python
python:
  br i1 %is.named, label %method, label %function
function:
  %arguments = getelementptr ptr, ptr %words, i64 1
  %fewer = add i64 %count, -1
  %called = call ptr @call_python(ptr %link, ptr %receiver, ptr %arguments, i64 %fewer)
  ret ptr %called
method:
  %sent = call ptr @call_method(ptr %link, ptr %name, i64 %unpacked, ptr %words, i64 %count)
  ret ptr %sent
raised:
  ret ptr null
}

; The same for a stencil, which would otherwise need room for the words in its frame. `selector` is a name or None, and
; bytes that hold the other three operands.
define preserve_nonecc ptr @send_in_registers(ptr %link, ptr %w0, ptr %w1, ptr %w2, ptr %w3, ptr %w4, ptr %w5, ptr %w6, ptr %w7, ptr %w8, ptr %w9, ptr %selector) nounwind {
  %words = alloca [11 x ptr]
  call void @put(ptr %words, i64 0, ptr %w0)
  call void @put(ptr %words, i64 1, ptr %w1)
  call void @put(ptr %words, i64 2, ptr %w2)
  call void @put(ptr %words, i64 3, ptr %w3)
  call void @put(ptr %words, i64 4, ptr %w4)
  call void @put(ptr %words, i64 5, ptr %w5)
  call void @put(ptr %words, i64 6, ptr %w6)
  call void @put(ptr %words, i64 7, ptr %w7)
  call void @put(ptr %words, i64 8, ptr %w8)
  call void @put(ptr %words, i64 9, ptr %w9)
  %items = getelementptr i8, ptr %selector, i64 ${tuple_items}
  %given = load ptr, ptr %items
  %is.nameless = icmp eq ptr %given, ${none}
  %name = select i1 %is.nameless, ptr null, ptr %given
  %bytes = call ptr @at(ptr %items, i64 8)
  %numbers.at = getelementptr i8, ptr %bytes, i64 ${bytes_data}
  %numbers = load [3 x i64], ptr %numbers.at
  %salt = extractvalue [3 x i64] %numbers, 0
  %unpacked = extractvalue [3 x i64] %numbers, 1
  %count = extractvalue [3 x i64] %numbers, 2
  %result = call ptr @send_slowly(ptr %link, ptr %name, i64 %salt, i64 %unpacked, ptr %words, i64 %count)
  ret ptr %result
}

define internal void @put(ptr %words, i64 %index, ptr %word) alwaysinline {
  %place = getelementptr ptr, ptr %words, i64 %index
  store ptr %word, ptr %place
  ret void
}

; `words` has room for one more.
define internal ptr @call_method(ptr %link, ptr %name, i64 %unpacked, ptr %words, i64 %count) nounwind noinline {
entry:
  %is.plain = icmp slt i64 %unpacked, 0
  br i1 %is.plain, label %call, label %pack
pack:
  %before = sub i64 %count, %unpacked
  %items = getelementptr ptr, ptr %words, i64 %before
  %tuple = call ptr @join_tuples(ptr ${empty_tuple}, ptr ${empty_tuple}, ptr %items, i64 %unpacked)
  store ptr %tuple, ptr %items
  %packed.count = add i64 %before, 1
  br label %call
call:
  %made = phi ptr [null, %entry], [%tuple, %pack]
  %given = phi i64 [%count, %entry], [%packed.count, %pack]
  %top = call ptr @stack_of(ptr %link)
  store ptr %link, ptr %top
  %result = call ptr @PyObject_VectorcallMethod(ptr %name, ptr %words, i64 %given, ptr null)
  store ptr null, ptr %top
  call void @release(ptr %made)
  ret ptr %result
}

; `callable(*tuple)`.
define ptr @apply_tuple(ptr %link, ptr %callable, ptr %tuple) nounwind {
entry:
  %words = alloca [${most_words} x ptr]
  %length = call i64 @length_of(ptr %tuple)
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  %fits = icmp ult i64 %length, ${most_words}
  br i1 %fits, label %send, label %python
send:
  store ptr %callable, ptr %words
  %rest = getelementptr ptr, ptr %words, i64 1
  %bytes = shl i64 %length, 3
  call ptr @memmove(ptr %rest, ptr %items, i64 %bytes)
  %count = add i64 %length, 1
  %salt = mul i64 %count, ${scatter}
  %sent = call ptr @send_slowly(ptr %link, ptr null, i64 %salt, i64 -1, ptr %words, i64 %count)
  ret ptr %sent
python:
  %called = call ptr @call_python(ptr %link, ptr %callable, ptr %items, i64 %length)
  ret ptr %called
}

; The words are a callable and its one argument.
define internal ptr @call_with_one(ptr %link, ptr %words) alwaysinline {
  %salt = mul i64 2, ${scatter}
  %result = call ptr @send_slowly(ptr %link, ptr null, i64 %salt, i64 -1, ptr %words, i64 2)
  ret ptr %result
}

; The adapter of the entry by which Python comes in.
define %pair @enter_base(ptr %link, ptr %words) nounwind {
  %result = call ptr @call_with_one(ptr %link, ptr %words)
  %pair = call %pair @as_result(ptr %result)
  ret %pair %pair
}

define ptr @run_entry(ptr %link, ptr %entry, ptr %words, i64 %count) nounwind {
  %pair = call %pair @call_slowly(ptr %link, ptr %entry, i64 0, ptr %words, i64 %count)
  %word = extractvalue %pair %pair, 0
  %tag = extractvalue %pair %pair, 1
  %boxed = call %pair @coerce(i64 %word, i64 %tag, i64 0)
  %result.word = extractvalue %pair %boxed, 0
  %result = inttoptr i64 %result.word to ptr
  ret ptr %result
}

define ptr @run_entry_on_tuple(ptr %link, ptr %entry, ptr %tuple) nounwind {
  %length = call i64 @length_of(ptr %tuple)
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  %result = tail call ptr @run_entry(ptr %link, ptr %entry, ptr %items, i64 %length)
  ret ptr %result
}

; ---- Profiles

; An inline cache's entry, borrowed, for a class that is not its first. The cache holds both for good.
define preserve_mostcc ptr @look_up(ptr %link, ptr %cache, ptr %key) nounwind {
entry:
  %classes = getelementptr i8, ptr %cache, i64 ${quick_classes}
  %entries = getelementptr i8, ptr %cache, i64 ${quick_entries}
  br label %look
look:
  %index = phi i64 [0, %entry], [%index.next, %other]
  %class.at = getelementptr ptr, ptr %classes, i64 %index
  %entry.at = getelementptr ptr, ptr %entries, i64 %index
  %class = load ptr, ptr %class.at
  %is.it = icmp eq ptr %class, %key
  br i1 %is.it, label %quick, label %other
quick:
  %held = load ptr, ptr %entry.at
  ret ptr %held
other:
  %index.next = add i64 %index, 1
  %is.free = icmp eq ptr %class, null
  %is.last = icmp eq i64 %index.next, ${quick_count}
  %stops = or i1 %is.free, %is.last
  br i1 %stops, label %hashed, label %look
hashed:
  %listed = call ptr @PyDict_GetItem(ptr %cache, ptr %key)
  %is.new = icmp eq ptr %listed, null
  br i1 %is.new, label %python, label %found
found:
  %metaclass = call ptr @at(ptr %key, i64 8)
  %is.class = icmp eq ptr %metaclass, ${type_class}
  %is.noted = and i1 %is.free, %is.class
  br i1 %is.noted, label %note, label %done
note:
  store ptr %key, ptr %class.at
  store ptr %listed, ptr %entry.at
  br label %done
done:
  ret ptr %listed
python:
  %top = call ptr @stack_of(ptr %link)
  store ptr %link, ptr %top
  %made = call ptr @PyObject_GetItem(ptr %cache, ptr %key)
  store ptr null, ptr %top
  call void @release(ptr %made)
  ret ptr %made
}

define internal i64 @tag_of(ptr %object) alwaysinline {
  %class = call ptr @at(ptr %object, i64 8)
  %is.int = icmp eq ptr %class, ${int_class}
  %is.float = icmp eq ptr %class, ${float_class}
  %is.bool = icmp eq ptr %class, ${bool_class}
  %if.bool = select i1 %is.bool, i64 3, i64 0
  %if.float = select i1 %is.float, i64 2, i64 %if.bool
  %tag = select i1 %is.int, i64 1, i64 %if.float
  ret i64 %tag
}

define i64 @kinds_seen(ptr %tuple) nounwind {
entry:
  %length = call i64 @length_of(ptr %tuple)
  %count = call i64 @llvm.umin.i64(i64 %length, i64 15)
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  br label %test
test:
  %index = phi i64 [0, %entry], [%index.next, %item]
  %seen = phi i64 [u0x1000000000000000, %entry], [%seen.next, %item]
  %more = icmp ult i64 %index, %count
  br i1 %more, label %item, label %done
item:
  %item.at = getelementptr ptr, ptr %items, i64 %index
  %value = load ptr, ptr %item.at
  %tag = call i64 @tag_of(ptr %value)
  %start = shl i64 %index, 2
  %place = or i64 %start, %tag
  %bit = shl i64 1, %place
  %seen.next = or i64 %seen, %bit
  %index.next = add i64 %index, 1
  br label %test
done:
  ret i64 %seen
}

; ---- Fields of objects whose classes are not known

; A new reference for what a field of this tag holds.
define internal ptr @read_field(ptr %place, i64 %tag) alwaysinline {
entry:
  switch i64 %tag, label %number [i64 0, label %reference  i64 3, label %truth]
reference:
  %object = load ptr, ptr %place
  call void @retain(ptr %object)
  ret ptr %object
truth:
  %byte = load i8, ptr %place
  %is.true = icmp ne i8 %byte, 0
  %bool = select i1 %is.true, ptr ${true}, ptr ${false}
  call void @retain(ptr %bool)
  ret ptr %bool
number:
  %word = load i64, ptr %place
  %boxed = call ptr @box(i64 %word, i64 %tag)
  ret ptr %boxed
}

define ptr @read_attribute(ptr %link, ptr %owner, ptr %name) nounwind {
entry:
  %words = alloca [2 x ptr]
  %class = call ptr @at(ptr %owner, i64 8)
  %hash.at = getelementptr i8, ptr %name, i64 ${text_hash}
  %kept = load i64, ptr %hash.at
  %is.unhashed = icmp eq i64 %kept, -1
  br i1 %is.unhashed, label %hash, label %look, !prof !0
hash:
  %made = call i64 @PyObject_Hash(ptr %name)
  br label %look
look:
  %salt = phi i64 [%kept, %entry], [%made, %hash]
  %class.word = ptrtoint ptr %class to i64
  %key = add i64 %class.word, %salt
  %known = call i64 @find_word(i64 %key)
  %is.new = icmp eq i64 %known, 0
  br i1 %is.new, label %ask, label %read, !prof !0
ask:
  %answer = call i64 @ask(ptr %link, ptr ${on_attribute}, ptr %class, ptr %name, i64 0)
  %failed = icmp eq i64 %answer, -1
  br i1 %failed, label %raised, label %note
note:
  call void @add_row(i64 %key, i64 %answer)
  br label %read
read:
  %how = phi i64 [%known, %look], [%answer, %note]
  %tag = and i64 %how, 7
  %offset = lshr i64 %how, 3
  %place = getelementptr i8, ptr %owner, i64 %offset
  %address = and i64 %how, -8
  %shared = inttoptr i64 %address to ptr
  switch i64 %tag, label %field [i64 0, label %reference  i64 4, label %constant  i64 5, label %python  i64 6, label %computed]
reference:
  %object = load ptr, ptr %place
  %is.unset = icmp eq ptr %object, null
  br i1 %is.unset, label %python, label %field, !prof !0
field:
  %value = call ptr @read_field(ptr %place, i64 %tag)
  ret ptr %value
computed:
  store ptr %shared, ptr %words
  %owner.at = getelementptr ptr, ptr %words, i64 1
  store ptr %owner, ptr %owner.at
  %got = call ptr @call_with_one(ptr %link, ptr %words)
  ret ptr %got
constant:
  call void @retain(ptr %shared)
  ret ptr %shared
python:
  %top = call ptr @stack_of(ptr %link)
  store ptr %link, ptr %top
  %found = call ptr @PyObject_GetAttr(ptr %owner, ptr %name)
  store ptr null, ptr %top
  ret ptr %found
raised:
  ret ptr null
}

; A record has its references first, then its numbers, then its booleans. Given its class's shape word (see records.py),
; this fills in where the next field of each tag lies. The two tags of numbers share the second word.
define internal void @start_fields(ptr %next, i64 %shape) alwaysinline {
  %references = and i64 %shape, 65535
  %kinds = lshr i64 %shape, 23
  %upper = lshr i64 %kinds, 1
  %differing = xor i64 %kinds, %upper
  %marks = and i64 %differing, u0x5555555555
  %numbers = call i64 @llvm.ctpop.i64(i64 %marks)
  %reference.bytes = shl i64 %references, 3
  %number.bytes = shl i64 %numbers, 3
  %first.number = add i64 %reference.bytes, 16
  %first.truth = add i64 %first.number, %number.bytes
  store i64 16, ptr %next
  %numbers.at = getelementptr i64, ptr %next, i64 1
  store i64 %first.number, ptr %numbers.at
  %truths.at = getelementptr i64, ptr %next, i64 2
  store i64 %first.truth, ptr %truths.at
  ret void
}

define internal ptr @next_field(ptr %record, ptr %next, i64 %tag) alwaysinline {
  %rounded = add i64 %tag, 1
  %group = lshr i64 %rounded, 1
  %offset.at = getelementptr i64, ptr %next, i64 %group
  %offset = load i64, ptr %offset.at
  %is.truth = icmp eq i64 %tag, 3
  %size = select i1 %is.truth, i64 1, i64 8
  %after = add i64 %offset, %size
  store i64 %after, ptr %offset.at
  %place = getelementptr i8, ptr %record, i64 %offset
  ret ptr %place
}

define internal i64 @shape_of(ptr %class) alwaysinline {
  %shape.at = getelementptr i8, ptr %class, i64 ${class_shape}
  %shape = load i64, ptr %shape.at
  ret i64 %shape
}

define internal i64 @field_count(i64 %shape) alwaysinline {
  %shifted = lshr i64 %shape, 18
  %count = and i64 %shifted, 31
  ret i64 %count
}

define internal i64 @field_tag(i64 %shape, i64 %index) alwaysinline {
  %kinds = lshr i64 %shape, 23
  %tag = call i64 @tag_at(i64 %kinds, i64 %index)
  ret i64 %tag
}

define ptr @read_fields(ptr %link, ptr %record) nounwind {
entry:
  %next = alloca [3 x i64]
  %class = call ptr @at(ptr %record, i64 8)
  %shape = call i64 @shape_of(ptr %class)
  %count = call i64 @field_count(i64 %shape)
  %is.undescribed = icmp eq i64 %count, 0
  br i1 %is.undescribed, label %other, label %start, !prof !0
start:
  %tuple = call ptr @new_tuple(i64 %count, i64 0)
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  call void @start_fields(ptr %next, i64 %shape)
  br label %field
field:
  %index = phi i64 [0, %start], [%index.next, %field]
  %tag = call i64 @field_tag(i64 %shape, i64 %index)
  %place = call ptr @next_field(ptr %record, ptr %next, i64 %tag)
  %value = call ptr @read_field(ptr %place, i64 %tag)
  %item.at = getelementptr ptr, ptr %items, i64 %index
  store ptr %value, ptr %item.at
  %index.next = add i64 %index, 1
  %more = icmp ult i64 %index.next, %count
  br i1 %more, label %field, label %done
done:
  ret ptr %tuple
other:
  %size = call ptr @at(ptr %class, i64 ${class_size})
  %is.empty = icmp eq ptr %size, inttoptr (i64 16 to ptr)
  br i1 %is.empty, label %empty, label %python
empty:
  call void @retain(ptr ${empty_tuple})
  ret ptr ${empty_tuple}
python:
  store ptr %record, ptr %next
  %read = call ptr @call_method(ptr %link, ptr ${fields_name}, i64 -1, ptr %next, i64 1)
  ret ptr %read
}

; Gives null, with no error, if there is no class yet or the values do not fit its fields.
define ptr @make_record(ptr %class, ptr %values, i64 %count) nounwind {
entry:
  %words = alloca [${most_described} x i64]
  %next = alloca [3 x i64]
  %is.none = icmp eq ptr %class, ${none}
  %is.empty = icmp eq i64 %count, 0
  %is.either = or i1 %is.none, %is.empty
  br i1 %is.either, label %no, label %measure, !prof !0
measure:
  %shape = call i64 @shape_of(ptr %class)
  %described = call i64 @field_count(i64 %shape)
  %is.described = icmp eq i64 %described, %count
  br i1 %is.described, label %check, label %no, !prof !1
check:
  %i = phi i64 [0, %measure], [%i.next, %checked]
  %value.at = getelementptr ptr, ptr %values, i64 %i
  %value = load ptr, ptr %value.at
  %wanted = call i64 @field_tag(i64 %shape, i64 %i)
  %is.reference = icmp eq i64 %wanted, 0
  br i1 %is.reference, label %checked, label %unbox
unbox:
  %attempt = call { i64, i1 } @unbox(ptr %value, i64 %wanted)
  %bare = extractvalue { i64, i1 } %attempt, 0
  %bare.at = getelementptr i64, ptr %words, i64 %i
  store i64 %bare, ptr %bare.at
  %fits = extractvalue { i64, i1 } %attempt, 1
  br i1 %fits, label %checked, label %no, !prof !1
checked:
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %count
  br i1 %more, label %check, label %allocate
allocate:
  %deallocator.at = getelementptr i8, ptr %class, i64 ${class_deallocator}
  store ptr @deallocate, ptr %deallocator.at
  %basic.at = getelementptr i8, ptr %class, i64 ${class_size}
  %basic = load i64, ptr %basic.at
  %size = add i64 %basic, 16
  %list = getelementptr i8, ptr ${free_cells}, i64 %size
  %spare = load ptr, ptr %list
  %is.out = icmp eq ptr %spare, null
  br i1 %is.out, label %refill, label %take, !prof !0
refill:
  %swept = call preserve_mostcc ptr @sweep(i64 %size)
  br label %take
take:
  %record = phi ptr [%spare, %allocate], [%swept, %refill]
  %gap = load i64, ptr %record
  %end = getelementptr i8, ptr %record, i64 %size
  %following = getelementptr i8, ptr %end, i64 %gap
  store ptr %following, ptr %list
  store i64 1, ptr %record
  %class.at = getelementptr i8, ptr %record, i64 8
  store ptr %class, ptr %class.at
  call i1 @add_to(ptr %class, i64 1)
  call void @start_fields(ptr %next, i64 %shape)
  br label %field
field:
  %j = phi i64 [0, %take], [%j.next, %written]
  %tag = call i64 @field_tag(i64 %shape, i64 %j)
  %place = call ptr @next_field(ptr %record, ptr %next, i64 %tag)
  %word.at = getelementptr i64, ptr %words, i64 %j
  switch i64 %tag, label %number [i64 0, label %reference  i64 3, label %truth]
reference:
  %given.at = getelementptr ptr, ptr %values, i64 %j
  %given = load ptr, ptr %given.at
  call void @retain(ptr %given)
  store ptr %given, ptr %place
  br label %written
number:
  %word = load i64, ptr %word.at
  store i64 %word, ptr %place
  br label %written
truth:
  %byte = load i8, ptr %word.at
  store i8 %byte, ptr %place
  br label %written
written:
  %j.next = add i64 %j, 1
  %again = icmp ult i64 %j.next, %count
  br i1 %again, label %field, label %done
done:
  ret ptr %record
no:
  ret ptr null
}

define ptr @record_of_tuple(ptr %class, ptr %tuple) nounwind {
  %length = call i64 @length_of(ptr %tuple)
  %items = getelementptr i8, ptr %tuple, i64 ${tuple_items}
  %record = tail call ptr @make_record(ptr %class, ptr %items, i64 %length)
  ret ptr %record
}
