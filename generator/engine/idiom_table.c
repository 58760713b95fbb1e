#include "generator/engine/idioms.h"

// clang-format off
#define TERM(kind, code, role, ...) \
  (&(const irv_idiom_term){IRV_IDIOM_##kind, code, IRV_IDIOM_##role, {__VA_ARGS__}})
#define INPUT(number) TERM(INPUT, number, SAME, NULL)
#define X INPUT(0)
#define Y INPUT(1)
#define Z INPUT(2)
#define FLAG INPUT(3)
#define T INPUT(4)
#define U INPUT(5)
#define LET_T(term) TERM(LET, 4, SAME, term)
#define LET_U(term) TERM(LET, 5, SAME, term)

#define N(number) TERM(NUMBER, number, SAME, NULL)
#define SYMBOL(name) TERM(SYMBOL, IRV_IDIOM_##name, SAME, NULL)
#define FOLD(code, a, b) TERM(FOLD, IRV_OP_##code, SAME, a, b)
#define C SYMBOL(FIRST)
#define D SYMBOL(SECOND)
#define K SYMBOL(FIRST_AMOUNT)
#define L SYMBOL(SECOND_AMOUNT)
#define WIDTH SYMBOL(WIDTH)
#define SIGN SYMBOL(SIGN)
#define INF SYMBOL(INFINITY)
#define LAST FOLD(SUB, WIDTH, N(1))
#define MOST FOLD(SUB, SIGN, N(1))
#define BIT(amount) FOLD(SHL, N(1), amount)
#define LOW(amount) FOLD(SUB, BIT(amount), N(1))
#define MINUS(constant) FOLD(SUB, N(0), constant)
#define FLIPPED(constant) FOLD(XOR, constant, N(-1))
#define NARROW_SIGN BIT(FOLD(SUB, SYMBOL(NARROW_WIDTH), N(1)))

#define OP(code, ...) TERM(OPERATION, IRV_OP_##code, SAME, __VA_ARGS__)
#define ANY(which, a, b) TERM(OPERATION, IRV_IDIOM_##which, SAME, a, b)
#define CAST(code, from, a) TERM(OPERATION, IRV_OP_##code, from, a)
#define EXTEND(from, a) TERM(OPERATION, IRV_IDIOM_ANY_EXTEND, from, a)
#define CALL(name, ...) TERM(CALL, IRV_INTRINSIC_##name, SAME, __VA_ARGS__)
#define OVERFLOWS(name, a, b) TERM(OVERFLOW, IRV_INTRINSIC_##name##_WITH_OVERFLOW, OWN, a, b)
#define CMP_AT(role, predicate, a, b) TERM(COMPARE, IRV_ICMP_##predicate, role, a, b)
#define CMP(predicate, a, b) CMP_AT(OWN, predicate, a, b)
#define FCMP(predicate, a, b) TERM(COMPARE, IRV_FCMP_##predicate, OWN, a, b)
#define TEST_AT(role, a, b) TERM(COMPARE, IRV_IDIOM_ANY_TEST, role, a, b)
#define TEST(a, b) TEST_AT(OWN, a, b)
#define TEST2(a, b) TERM(COMPARE, IRV_IDIOM_OTHER_TEST, OWN, a, b)
#define ORDER(a, b) TERM(COMPARE, IRV_IDIOM_ANY_ORDER, OWN, a, b)
#define EQUALITY(a, b) TERM(COMPARE, IRV_IDIOM_ANY_EQUALITY, OWN, a, b)
#define IF(...) OP(SELECT, __VA_ARGS__)
#define LOGIC(a, b) ANY(ANY_LOGIC, a, b)
#define SHIFT(a, b) ANY(ANY_SHIFT, a, b)
#define NEG(a) OP(SUB, N(0), a)
#define NOT(a) OP(XOR, a, N(-1))
#define DEC(a) OP(ADD, a, N(-1))
#define SIGNS(a) OP(ASHR, a, LAST)
#define WIDE(code, a) CAST(code, OWN, a)
#define FROM_WIDE(a) CAST(TRUNC, WIDE, a)
#define FABS(a) CALL(FABS, a)
#define FNEG(a) OP(FNEG, a)

static const irv_idiom_term *const int_values[] = {
  // abs, sign, and negation on a condition
  IF(CMP(SLT, X, N(0)), NEG(X), X),
  IF(CMP(SGT, X, N(-1)), X, NEG(X)),
  OP(SUB, OP(XOR, X, LET_T(SIGNS(X))), T),
  OP(XOR, OP(ADD, X, LET_T(SIGNS(X))), T),
  IF(CMP(SGT, X, Y), OP(SUB, X, Y), OP(SUB, Y, X)),
  IF(FLAG, NEG(X), X),
  OP(OR, SIGNS(X), CAST(ZEXT, BOOL, CMP(SGT, X, N(0)))),
  OP(SUB, CAST(ZEXT, BOOL, ORDER(X, Y)), CAST(ZEXT, BOOL, ORDER(Y, X))),
  IF(CMP(EQ, X, Y), N(0), IF(ORDER(X, Y), N(-1), N(1))),
  // min, max and clamp
  IF(ORDER(X, Y), X, Y),
  IF(ORDER(X, C), X, C),
  IF(ORDER(X, C), C, IF(ORDER(D, X), D, X)),
  IF(ORDER(X, C), ANY(ANY_OP, X, D), ANY(ANY_OP, C, D)),
  CALL(SMIN, CALL(SMAX, X, C), D),
  CALL(UMAX, CALL(UMIN, X, C), D),
  CALL(SMAX, ANY(ANY_OP, X, C), D),
  CALL(UMIN, ANY(ANY_OP, X, Y), ANY(ANY_OP, X, Z)),
  ANY(ANY_OP, CALL(UMAX, X, Y), Y),
  ANY(ANY_OP, CALL(SMAX, X, Y), CALL(SMIN, X, Y)),
  CALL(SMAX, NOT(X), NOT(Y)),
  // saturation
  IF(CMP(ULT, LET_T(OP(ADD, X, Y)), X), N(-1), T),
  IF(CMP(UGT, X, FLIPPED(C)), N(-1), OP(ADD, X, C)),
  IF(CMP(UGT, X, Y), OP(SUB, X, Y), N(0)),
  IF(CMP(UGT, X, C), OP(ADD, X, MINUS(C)), N(0)),
  IF(OVERFLOWS(SADD, X, Y), IF(CMP(SLT, X, N(0)), SIGN, MOST), OP(ADD, X, Y)),
  IF(OVERFLOWS(USUB, X, Y), N(0), OP(SUB, X, Y)),
  FROM_WIDE(CALL(SMIN, CALL(SMAX, OP(ADD, WIDE(SEXT, X), WIDE(SEXT, Y)), MINUS(SIGN)), MOST)),
  // rotates and funnel shifts
  OP(OR, OP(SHL, X, K), OP(LSHR, X, FOLD(SUB, WIDTH, K))),
  OP(OR, OP(SHL, X, Y), OP(LSHR, Z, OP(SUB, WIDTH, Y))),
  OP(OR, OP(SHL, X, OP(AND, Y, LAST)), OP(LSHR, X, OP(AND, NEG(Y), LAST))),
  IF(CMP(EQ, Y, N(0)), X, OP(OR, OP(SHL, X, Y), OP(LSHR, Z, OP(SUB, WIDTH, Y)))),
  CALL(FSHL, LET_T(CALL(FSHR, X, X, K)), T, L),
  CALL(FSHR, X, N(0), K),
  CALL(BSWAP, SHIFT(CALL(BSWAP, X), K)),
  CALL(BITREVERSE, ANY(ANY_OP, CALL(BITREVERSE, X), Y)),
  // counting bits
  IF(CMP(EQ, X, N(0)), WIDTH, CALL(CTTZ, X)),
  IF(CMP(NE, X, N(0)), CALL(CTLZ, X), WIDTH),
  OP(XOR, CALL(CTLZ, X), LAST),
  OP(SUB, LAST, CALL(CTLZ, OP(AND, X, NEG(X)))),
  CALL(CTPOP, OP(AND, NOT(X), DEC(X))),
  CALL(CTTZ, SHIFT(C, X)),
  OP(LSHR, CALL(CTLZ, X), K),
  IF(CMP(UGT, X, N(1)), OP(SHL, N(1), OP(SUB, WIDTH, CALL(CTLZ, DEC(X)))), N(1)),
  IF(CMP(EQ, X, N(0)), N(0), OP(LSHR, SIGN, CALL(CTLZ, X))),
  // masks and fields
  OP(AND, X, DEC(X)),
  OP(AND, X, NEG(X)),
  OP(AND, X, DEC(OP(SHL, N(1), Y))),
  OP(AND, OP(ADD, X, LOW(K)), FLIPPED(LOW(K))),
  OP(AND, SHIFT(X, K), LOW(L)),
  OP(OR, OP(AND, X, C), OP(AND, Y, FLIPPED(C))),
  OP(XOR, OP(AND, OP(XOR, X, Y), Z), Y),
  OP(ADD, OP(XOR, OP(AND, X, LOW(K)), BIT(L)), MINUS(BIT(L))),
  IF(EQUALITY(OP(AND, X, BIT(K)), N(0)), Y, ANY(ANY_OP, Y, BIT(L))),
  IF(EQUALITY(OP(AND, X, BIT(K)), N(0)), C, D),
  ANY(OTHER_OP, LOGIC(X, Y), ANY(ANY_OP, X, Y)),
  LOGIC(NOT(X), ANY(ANY_OP, X, Y)),
  // two steps that might be one
  ANY(OTHER_SHIFT, SHIFT(X, K), L),
  ANY(OTHER_SHIFT, SHIFT(X, Y), Y),
  SHIFT(ANY(ANY_OP, X, C), K),
  SHIFT(C, OP(ADD, X, K)),
  ANY(ANY_OP, SHIFT(X, Z), SHIFT(Y, Z)),
  ANY(OTHER_OP, ANY(ANY_OP, X, C), D),
  ANY(OTHER_OP, ANY(ANY_OP, X, Y), ANY(ANY_OP, X, Z)),
  ANY(OTHER_OP, ANY(ANY_OP, X, Y), X),
  ANY(ANY_OP, NEG(X), NEG(Y)),
  ANY(ANY_OP, Y, NEG(X)),
  NEG(ANY(ANY_OP, X, C)),
  // division
  OP(SUB, X, OP(MUL, OP(UDIV, X, Y), Y)),
  OP(SUB, X, OP(MUL, OP(SDIV, X, Y), Y)),
  OP(SDIV, OP(MUL, X, C), BIT(K)),
  OP(UDIV, OP(SHL, X, K), OP(OR, D, N(1))),
  OP(SREM, OP(SHL, X, K), OP(MUL, X, C)),
  OP(UREM, OP(MUL, X, Y), OP(MUL, X, Z)),
  OP(UDIV, X, OP(SHL, BIT(K), Y)),
  OP(SDIV, NEG(X), Y),
  IF(CMP(SLT, LET_T(OP(SREM, X, BIT(K))), N(0)), OP(ADD, T, BIT(K)), T),
  IF(CMP(EQ, Y, N(0)), C, OP(UDIV, X, Y)),
  // selects
  ANY(ANY_OP, IF(FLAG, C, D), X),
  ANY(ANY_OP, IF(FLAG, X, C), IF(FLAG, Y, D)),
  IF(FLAG, ANY(ANY_OP, X, Y), X),
  IF(FLAG, ANY(ANY_OP, X, Y), ANY(ANY_OP, X, Z)),
  IF(EQUALITY(X, C), ANY(ANY_OP, X, Y), Y),
  IF(EQUALITY(X, C), D, ANY(ANY_OP, X, Y)),
  IF(EQUALITY(X, Y), X, ANY(ANY_OP, X, Y)),
  IF(CMP(EQ, X, N(0)), N(0), ANY(ANY_OP, X, Y)),
  IF(TEST(X, C), IF(TEST2(X, D), Y, Z), Z),
  ANY(ANY_OP, EXTEND(BOOL, TEST(X, C)), Y),
  // widening and narrowing
  EXTEND(NARROW, CAST(TRUNC, OWN, X)),
  EXTEND(NARROW, ANY(ANY_OP, CAST(TRUNC, OWN, X), C)),
  ANY(ANY_OP, EXTEND(NARROW, X), EXTEND(NARROW, Y)),
  ANY(ANY_OP, EXTEND(NARROW, ANY(OTHER_OP, X, C)), D),
  SHIFT(EXTEND(NARROW, X), K),
  FROM_WIDE(ANY(ANY_OP, EXTEND(OWN, X), Y)),
  FROM_WIDE(OP(LSHR, OP(MUL, EXTEND(OWN, X), EXTEND(OWN, Y)), WIDTH)),
  FROM_WIDE(SHIFT(X, K)),
  CAST(FPTOSI, CROSSED, CAST(SITOFP, OWN, X)),
  CAST(FPTOUI, CROSSED, OP(FADD, CAST(UITOFP, OWN, X), C)),
};

static const irv_idiom_term *const int_tests[] = {
  // ranges, and pairs of tests
  CMP(ULT, OP(ADD, X, C), D),
  LOGIC(TEST(X, C), TEST2(X, D)),
  LOGIC(TEST(X, C), TEST(Y, C)),
  LOGIC(TEST(X, Y), TEST2(X, Y)),
  LOGIC(TEST(X, N(0)), TEST2(Y, X)),
  LOGIC(TEST(X, C), TEST2(ANY(ANY_OP, X, D), Y)),
  LOGIC(CMP(SGE, X, N(0)), CMP(SLT, X, Y)),
  LOGIC(EQUALITY(X, C), EQUALITY(X, FOLD(XOR, C, BIT(K)))),
  LOGIC(EQUALITY(OP(AND, X, C), N(0)), EQUALITY(OP(AND, X, D), D)),
  LOGIC(EQUALITY(OP(AND, X, Y), N(0)), EQUALITY(OP(AND, X, Z), N(0))),
  LOGIC(LOGIC(FLAG, TEST(X, C)), TEST2(X, D)),
  // overflow checks
  CMP(ULT, OP(ADD, X, Y), X),
  CMP(UGT, OP(SUB, X, Y), X),
  CMP(ULT, NOT(X), Y),
  EQUALITY(OP(UDIV, OP(MUL, X, Y), X), Y),
  CMP(ULT, OP(UDIV, N(-1), X), Y),
  LOGIC(CMP(NE, X, N(0)), OVERFLOWS(UMUL, X, Y)),
  CMP(SLT, OP(AND, OP(XOR, LET_T(OP(ADD, X, Y)), X), OP(XOR, T, Y)), N(0)),
  CMP_AT(WIDE, UGT, OP(MUL, WIDE(ZEXT, X), WIDE(ZEXT, Y)), LOW(WIDTH)),
  CMP_AT(WIDE, UGT, OP(ADD, OP(ADD, WIDE(SEXT, X), WIDE(SEXT, Y)), SIGN), LOW(WIDTH)),
  CMP(ULT, OP(ADD, X, NARROW_SIGN), BIT(SYMBOL(NARROW_WIDTH))),
  EQUALITY(EXTEND(NARROW, CAST(TRUNC, OWN, X)), X),
  EQUALITY(ANY(OTHER_SHIFT, SHIFT(X, K), K), X),
  OVERFLOWS(SMUL, X, C),
  OVERFLOWS(SADD, ANY(ANY_OP, X, C), D),
  // powers of two, signs and bits
  EQUALITY(OP(AND, X, DEC(X)), N(0)),
  LOGIC(TEST(CALL(CTPOP, X), N(2)), EQUALITY(X, N(0))),
  TEST(CALL(CTLZ, X), K),
  TEST(CALL(CTTZ, X), K),
  EQUALITY(OP(AND, X, OP(SHL, N(1), Y)), N(0)),
  TEST(OP(AND, SHIFT(X, K), C), D),
  TEST(OP(AND, X, LOW(K)), X),
  TEST(OP(XOR, X, SIGN), C),
  TEST(OP(XOR, X, SIGNS(X)), BIT(K)),
  EQUALITY(SHIFT(X, K), OP(AND, X, LOW(FOLD(SUB, WIDTH, K)))),
  EQUALITY(CALL(FSHL, X, X, Z), CALL(FSHL, Y, Y, U)),
  // an operation on one side or both
  TEST(ANY(ANY_OP, X, C), D),
  TEST(ANY(ANY_OP, X, Y), X),
  TEST(ANY(ANY_OP, X, Z), ANY(ANY_OP, Y, Z)),
  TEST(ANY(ANY_OP, X, C), ANY(ANY_OP, Y, D)),
  TEST(SHIFT(X, K), C),
  TEST(SHIFT(C, X), D),
  TEST(SHIFT(X, Z), SHIFT(Y, Z)),
  TEST(OP(SDIV, X, OP(OR, C, N(2))), D),
  TEST(OP(UDIV, C, X), D),
  TEST(OP(SREM, X, BIT(K)), C),
  TEST(CALL(SMAX, X, Y), X),
  TEST(CALL(UMIN, X, C), D),
  TEST(CALL(ABS, X), C),
  TEST(CALL(USUB_SAT, X, C), D),
  TEST(IF(FLAG, X, C), D),
  TEST(EXTEND(NARROW, X), C),
  TEST(EXTEND(NARROW, X), EXTEND(NARROW, Y)),
  TEST_AT(NARROW, CAST(TRUNC, OWN, SHIFT(X, K)), C),
};

static const irv_idiom_term *const float_values[] = {
  IF(ORDER(X, N(0)), FNEG(X), X),
  IF(ORDER(X, N(0)), OP(FSUB, N(0), X), X),
  IF(ORDER(X, Y), X, Y),
  IF(ORDER(X, C), X, C),
  IF(ORDER(X, C), C, IF(ORDER(D, X), D, X)),
  IF(EQUALITY(X, C), C, X),
  IF(EQUALITY(X, N(0)), Y, ANY(ANY_OP, X, Y)),
  IF(FCMP(UNO, X, N(0)), C, X),
  IF(FLAG, ANY(ANY_OP, X, Y), X),
  IF(FLAG, FNEG(X), FNEG(Y)),
  IF(CMP_AT(BITS, SLT, CAST(BITCAST, OWN, X), N(0)), MINUS(C), C),
  ANY(ANY_OP, IF(FLAG, C, D), X),
  ANY(ANY_OP, X, IF(FLAG, N(1), N(-1))),
  ANY(ANY_OP, X, N(0)),
  ANY(ANY_OP, X, MINUS(N(0))),
  ANY(ANY_OP, X, X),
  ANY(ANY_OP, FNEG(X), Y),
  ANY(ANY_OP, FNEG(X), FNEG(Y)),
  ANY(ANY_OP, FABS(X), FABS(Y)),
  ANY(ANY_OP, X, FABS(X)),
  ANY(OTHER_OP, ANY(ANY_OP, X, C), D),
  ANY(OTHER_OP, ANY(ANY_OP, X, Y), X),
  ANY(ANY_OP, X, CAST(UITOFP, BOOL, FLAG)),
  FNEG(ANY(ANY_OP, X, C)),
  FNEG(OP(FSUB, X, Y)),
  FNEG(IF(FLAG, X, FNEG(Y))),
  FABS(ANY(ANY_OP, X, X)),
  OP(FMUL, LET_T(CALL(SQRT, X)), T),
  CALL(COPYSIGN, FABS(X), FNEG(Y)),
  CALL(MINNUM, CALL(MAXNUM, X, C), D),
  CALL(MAXIMUM, FNEG(X), FNEG(Y)),
  CALL(FMA, X, C, Y),
  CAST(BITCAST, BITS, LOGIC(CAST(BITCAST, OWN, X), SIGN)),
  CAST(BITCAST, BITS, OP(AND, CAST(BITCAST, OWN, X), MOST)),
  CAST(FPTRUNC, WIDE, ANY(ANY_OP, WIDE(FPEXT, X), WIDE(FPEXT, Y))),
  CAST(FPTRUNC, WIDE, ANY(ANY_OP, WIDE(FPEXT, X), C)),
  CAST(FPEXT, NARROW, CAST(FPTRUNC, OWN, X)),
  CAST(SITOFP, CROSSED, CAST(FPTOSI, OWN, X)),
  ANY(ANY_OP, CAST(SITOFP, CROSSED, X), CAST(SITOFP, CROSSED, Y)),
  ANY(ANY_OP, CAST(UITOFP, CROSSED, X), C),
};

static const irv_idiom_term *const float_tests[] = {
  LOGIC(ORDER(X, C), TEST(X, MINUS(C))),
  LOGIC(TEST(X, C), TEST2(X, D)),
  LOGIC(TEST(X, Y), TEST2(X, Y)),
  LOGIC(FCMP(ORD, X, N(0)), TEST(Y, C)),
  LOGIC(FCMP(UNO, X, N(0)), TEST(FABS(X), INF)),
  TEST(FABS(X), C),
  TEST(FABS(X), INF),
  TEST(FNEG(X), C),
  TEST(FNEG(X), X),
  TEST(ANY(ANY_OP, X, Y), N(0)),
  TEST(ANY(ANY_OP, C, X), N(0)),
  TEST(ANY(ANY_OP, X, C), D),
  TEST(CALL(SQRT, X), N(0)),
  TEST(CALL(FLOOR, X), X),
  TEST(CALL(MAXNUM, X, C), D),
  TEST(IF(FLAG, X, C), D),
  TEST(CAST(SITOFP, CROSSED, X), C),
  TEST(CAST(UITOFP, CROSSED, X), C),
  TEST(CAST(FPEXT, NARROW, X), C),
  TEST_AT(NARROW, CAST(FPTRUNC, OWN, X), C),
  TEST_AT(BITS, CAST(BITCAST, OWN, X), C),
};
// clang-format on

#define LIST(items) {items, IRV_COUNT_OF(items)}

const irv_idiom_list irv_idioms[2][2] = {{LIST(int_values), LIST(int_tests)},
                                         {LIST(float_values), LIST(float_tests)}};
