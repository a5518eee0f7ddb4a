; The base tier's table, and its calls (see base/). A row is a key and a word; a key of zero marks a free row.
;
;   class + a selector's salt            the stencil for that method
;   a function + salt                    the same for a function; a bound method's key adds its receiver's class
;   either of those + 1                  there is no stencil, so Python is called; here a function stands for its code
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
  %class = call ptr @at(ptr %receiver, i64 8)
  %is.named = icmp ne ptr %name, null
  br i1 %is.named, label %look, label %nameless
nameless:
  %is.method = icmp eq ptr %class, ${method_class}
  br i1 %is.method, label %bound, label %plain
bound:
  %inner = call ptr @at(ptr %receiver, i64 16)
  %owner = call ptr @at(ptr %receiver, i64 24)
  %owner.class = call ptr @at(ptr %owner, i64 8)
  %owner.word = ptrtoint ptr %owner.class to i64
  %scattered = mul i64 %owner.word, ${scatter}
  %method.salt = add i64 %salt, %scattered
  br label %plain
plain:
  %callable = phi ptr [%receiver, %nameless], [%inner, %bound]
  %plain.first = phi ptr [%receiver, %nameless], [%owner, %bound]
  %plain.salt = phi i64 [%salt, %nameless], [%method.salt, %bound]
  %its.class = call ptr @at(ptr %callable, i64 8)
  %is.function = icmp eq ptr %its.class, ${function_class}
  br i1 %is.function, label %coded, label %look
coded:
  %code = call ptr @at(ptr %callable, i64 ${function_code})
  br label %look
look:
  %subject = phi ptr [%class, %entry], [%callable, %plain], [%callable, %coded]
  %kind = phi ptr [%class, %entry], [%its.class, %plain], [%code, %coded]
  %its.salt = phi i64 [%salt, %entry], [%plain.salt, %plain], [%plain.salt, %coded]
  %first = phi ptr [%receiver, %entry], [%plain.first, %plain], [%plain.first, %coded]
  %subject.word = ptrtoint ptr %subject to i64
  %key = add i64 %subject.word, %its.salt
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
  %kind.word = ptrtoint ptr %kind to i64
  %kind.key = add i64 %kind.word, %its.salt
  %other.key = add i64 %kind.key, 1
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

; The top tier's call of a plain function, which is the first word.
define ptr @send_to_function(ptr %link, i64 %salt, ptr %words, i64 %count) nounwind {
entry:
  %function = load ptr, ptr %words
  %function.word = ptrtoint ptr %function to i64
  %key = add i64 %function.word, %salt
  %row = call ptr @home_row(i64 %key)
  %held = load i64, ptr %row
  %is.home = icmp eq i64 %held, %key
  br i1 %is.home, label %native, label %slowly, !prof !1
native:
  %address.at = getelementptr i64, ptr %row, i64 1
  %address = load i64, ptr %address.at
  %result = call ptr @call_stencil(i64 %address, ptr %link, ptr %function, ptr %words)
  ret ptr %result
slowly:
  %sent = call ptr @send_slowly(ptr %link, ptr null, i64 %salt, i64 -1, ptr %words, i64 %count)
  ret ptr %sent
}

; `send_slowly` for a stencil, which would otherwise need room for the words in its frame. `selector` is a name or None, and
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
  br label %look
look:
  %class.at = phi ptr [%classes, %entry], [%next.at, %other]
  %next.at = getelementptr [2 x ptr], ptr %class.at, i64 1
  %class = load ptr, ptr %next.at
  %is.it = icmp eq ptr %class, %key
  br i1 %is.it, label %quick, label %other
quick:
  %held = call ptr @at(ptr %next.at, i64 8)
  ret ptr %held
other:
  %is.last = icmp eq ptr %class, null
  br i1 %is.last, label %hashed, label %look, !prof !0
hashed:
  %found = musttail call preserve_mostcc ptr @look_up_slowly(ptr %link, ptr %cache, ptr %key)
  ret ptr %found
}

; Notes the entry in the first free place. The last place stays free, to end the search above.
define internal preserve_mostcc ptr @look_up_slowly(ptr %link, ptr %cache, ptr %key) nounwind noinline {
entry:
  %classes = getelementptr i8, ptr %cache, i64 ${quick_classes}
  %listed = call ptr @PyDict_GetItem(ptr %cache, ptr %key)
  %is.new = icmp eq ptr %listed, null
  br i1 %is.new, label %python, label %found
found:
  %metaclass = call ptr @at(ptr %key, i64 8)
  %is.class = icmp eq ptr %metaclass, ${type_class}
  br i1 %is.class, label %look, label %done
look:
  %index = phi i64 [0, %found], [%index.next, %other]
  %class.at = getelementptr [2 x ptr], ptr %classes, i64 %index
  %class = load ptr, ptr %class.at
  %is.free = icmp eq ptr %class, null
  br i1 %is.free, label %note, label %other
other:
  %index.next = add i64 %index, 1
  %is.full = icmp eq i64 %index.next, ${quick_count}
  br i1 %is.full, label %done, label %look
note:
  store ptr %key, ptr %class.at
  %entry.at = getelementptr i8, ptr %class.at, i64 8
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

; Quick for a reference or an integer whose key is in its home row.
define ptr @read_attribute(ptr %link, ptr %owner, ptr %name) nounwind {
entry:
  %class = call ptr @at(ptr %owner, i64 8)
  %hash.at = getelementptr i8, ptr %name, i64 ${text_hash}
  %salt = load i64, ptr %hash.at
  %class.word = ptrtoint ptr %class to i64
  %key = add i64 %class.word, %salt
  %row = call ptr @home_row(i64 %key)
  %held = load i64, ptr %row
  %is.home = icmp eq i64 %held, %key
  br i1 %is.home, label %read, label %slowly, !prof !1
read:
  %how.at = getelementptr i64, ptr %row, i64 1
  %how = load i64, ptr %how.at
  %tag = and i64 %how, 7
  %offset = lshr i64 %how, 3
  %place = getelementptr i8, ptr %owner, i64 %offset
  switch i64 %tag, label %slowly [i64 0, label %reference  i64 1, label %integer]
reference:
  %object = load ptr, ptr %place
  %is.unset = icmp eq ptr %object, null
  br i1 %is.unset, label %slowly, label %share, !prof !0
share:
  call void @retain(ptr %object)
  ret ptr %object
integer:
  %word = load i64, ptr %place
  %boxed = tail call ptr @box_integer(i64 %word)
  ret ptr %boxed
slowly:
  %found = tail call ptr @read_any_attribute(ptr %link, ptr %owner, ptr %name)
  ret ptr %found
}

define internal ptr @read_any_attribute(ptr %link, ptr %owner, ptr %name) nounwind noinline {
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
