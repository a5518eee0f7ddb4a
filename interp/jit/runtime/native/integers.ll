; Integers that have just outgrown a word, as in `a * b % m`. Neither function boxes a word.

declare ptr @_PyLong_FromByteArray(ptr, i64, i32, i32)
declare i64 @llvm.abs.i64(i64, i1)

define ptr @product_of_words(i64 %left, i64 %right) nounwind {
  %left.wide = sext i64 %left to i128
  %right.wide = sext i64 %right to i128
  %product = mul i128 %left.wide, %right.wide
  %bytes = alloca i128
  store i128 %product, ptr %bytes
  %boxed = call ptr @_PyLong_FromByteArray(ptr %bytes, i64 16, i32 1, i32 1)
  ret ptr %boxed
}

; The remainder with the number's sign, for a divisor from 1 to below 2^62. It takes in one digit of 30 bits at a
; time. The quotient of each step has 30 bits at most, so an estimate in floating point is out by 1 at most.
define i64 @remainder_by_word(ptr %number, i64 %divisor) nounwind {
entry:
  %size.at = getelementptr i8, ptr %number, i64 16
  %size = load i64, ptr %size.at
  %tagged.count = lshr i64 %size, 3
  %tagged.sign = and i64 %size, 2
  %tagged.negative = icmp ne i64 %tagged.sign, 0
  %plain.count = call i64 @llvm.abs.i64(i64 %size, i1 true)
  %plain.negative = icmp slt i64 %size, 0
  %count = select i1 ${int_has_tag}, i64 %tagged.count, i64 %plain.count
  %is.negative = select i1 ${int_has_tag}, i1 %tagged.negative, i1 %plain.negative
  %digits = getelementptr i8, ptr %number, i64 ${int_digits}
  %divisor.float = sitofp i64 %divisor to double
  %inverse = fdiv double 1.0, %divisor.float
  br label %test
test:
  %left = phi i64 [%count, %entry], [%index, %step]
  %rest = phi i64 [0, %entry], [%rest.next, %step]
  %none.left = icmp eq i64 %left, 0
  br i1 %none.left, label %done, label %step
step:
  %index = add i64 %left, -1
  %digit.at = getelementptr i32, ptr %digits, i64 %index
  %digit.narrow = load i32, ptr %digit.at
  %digit = zext i32 %digit.narrow to i64
  %digit.float = sitofp i64 %digit to double
  %rest.float = sitofp i64 %rest to double
  %shifted.float = fmul double %rest.float, 1073741824.0
  %dividend.float = fadd double %shifted.float, %digit.float
  %estimate = fmul double %dividend.float, %inverse
  %quotient = fptosi double %estimate to i64
  %shifted = shl i64 %rest, 30
  %dividend = or i64 %shifted, %digit
  %taken = mul i64 %quotient, %divisor
  %rough = sub i64 %dividend, %taken
  %is.under = icmp slt i64 %rough, 0
  %is.over = icmp sge i64 %rough, %divisor
  %raised = add i64 %rough, %divisor
  %lowered = sub i64 %rough, %divisor
  %not.under = select i1 %is.under, i64 %raised, i64 %rough
  %rest.next = select i1 %is.over, i64 %lowered, i64 %not.under
  br label %test
done:
  %negated = sub i64 0, %rest
  %signed = select i1 %is.negative, i64 %negated, i64 %rest
  ret i64 %signed
}
