/* Instructions at their edges. A real GPU runs the same table, which holds the stand-in to it. */
#include "support.h"

#include <stdio.h>

static const char *const declarations =
    ".global .align 4 .b8 bytes[8] = {1, 2, 3, 132}; .const .f64 reals[] = {0.5, -2.5e-1}; "
    ".func (.param .b32 out) twice(.param .b32 in); "
    ".func (.param .b32 out) four_times(.param .b32 in) { .reg .b32 x; ld.param.b32 x, [in]; "
    "add.s32 x, x, x; { .param .b32 a; .param .b32 b; st.param.b32 [a+0], x; "
    "call (b), twice, (a); ld.param.b32 x, [b+0]; } st.param.b32 [out], x; ret; } "
    ".func (.param .b32 out) twice(.param .b32 in) { .reg .b32 x; ld.param.b32 x, [in]; "
    "add.s32 x, x, x; st.param.b32 [out], x; ret; }";

/* The result is what thread 37 of 64 leaves in one of %p0, %h0, %r0 and %d0. */
static const struct {
  const char *body;
  uint64_t result;
} cases[] = {
    {"mul.hi.s64 %d0, -3, 0x7fffffffffffffff;", 0xfffffffffffffffe},
    {"mul.hi.u16 %h0, 65535, 65535;", 0xfffe},
    {"mad.wide.s32 %d0, -2, %t, 4;", (uint64_t)-70},
    {"add.cc.u64 %d1, -1, 1; addc.cc.u64 %d1, -1, 0; addc.u64 %d0, 5, 0;", 6},
    {"sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 5, 1;", 3},
    {"mad.lo.cc.u32 %r1, -1, 1, 1; madc.hi.u32 %r0, -1, -1, 0;", 0xffffffff},
    {"add.sat.s32 %r0, 0x7fffffff, %t;", 0x7fffffff},
    {"div.s32 %r0, %t, -5;", 0xfffffff9},
    {"rem.s16 %h0, -7, 2;", 0xffff},
    {"min.s32 %r1, -1, %t; max.u32 %r1, %r1, 3; abs.s32 %r0, %r1;", 1},
    {"shr.s16 %h0, -8, 99;", 0xffff},
    {"shl.b32 %r0, 1, %t;", 0},
    {"shf.l.wrap.b32 %r0, 0x80000000, 1, %t;", 0x30},
    {"shf.r.clamp.b32 %r0, 1, 2, %t;", 2},
    {"bfe.s32 %r0, 0xf80, 4, 8;", 0xfffffff8},
    {"bfe.u64 %d0, -1, 60, 8;", 15},
    {"bfi.b32 %r0, 0x123, -1, 8, 8;", 0xffff23ff},
    {"bfind.s32 %r0, -9;", 3},
    {"bfind.shiftamt.u64 %r0, 1;", 63},
    {"bfind.u32 %r0, 0;", 0xffffffff},
    {"brev.b32 %r0, %t;", 0xa4000000},
    {"clz.b64 %r1, 1; popc.b32 %r0, %r1;", 6},
    {"prmt.b32 %r0, 0x03028100, 0x07060504, 0x9714;", 0xff078104},
    {"bmsk.clamp.b32 %r0, 4, %t;", 0xfffffff0},
    {"szext.wrap.s32 %r0, 0x50, %t;", 0xfffffff0},
    {"lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x78;", 0x78},
    {"mov.b64 {%h1, %h2, _, %h3}, 0x4000300020001; mov.b32 %r0, {%h3, %h2};", 0x20004},
    {"setp.lt.s32 %p1|%p2, -1, 0; setp.hi.xor.u32 %p0, 1, 2, !%p2;", 1},
    {"setp.ltu.f32 %p0, 0f7FC00000, 0.0;", 1},
    {"setp.ne.f64 %p0, 0d7FF8000000000000, 0.0;", 0},
    {"set.eq.f32.f64 %r0, 0.0, -0.0;", 0x3f800000},
    {"slct.b32.s32 %r0, 1, 2, -1;", 2},
    {"testp.subnormal.f32 %p0, 0f00000001;", 1},
    {"add.rp.f32 %r1, 1.0, 0f00000001; add.rn.f32 %r0, %r1, 0f00000001;", 0x3f800001},
    {"fma.rm.f64 %d0, 1.0, 1.0, -1.0;", 0x8000000000000000},
    {"div.rz.f32 %r0, 1.0, 3.0;", 0x3eaaaaaa},
    {"sqrt.rp.f32 %r0, 2.0;", 0x3fb504f4},
    {"mul.rn.ftz.f32 %r0, 0f80800000, 0.5;", 0x80000000},
    {"add.sat.f32 %r0, 0.75, 0.75;", 0x3f800000},
    {"mul.rn.f32 %r0, 0f7F800000, 0.0;", 0x7fffffff},
    {"mul.rn.f64 %d0, 0d7FF0000000000000, 0.0;", 0xfff8000000000000},
    {"min.f32 %r0, 0.0, 0f80000000;", 0x80000000},
    {"max.f64 %d0, 0d7FF8000000000000, 1.0;", 0x3ff0000000000000},
    {"max.NaN.f32 %r0, 1.0, 0fFFC00001;", 0x7fffffff},
    {"copysign.f32 %r0, -1.0, 2.0;", 0xc0000000},
    {"cvt.s32.s8 %r0, 0x180;", 0xffffff80},
    {"cvt.sat.u8.s32 %r0, -5;", 0},
    {"cvt.sat.s16.s64 %h0, -99999;", 0x8000},
    {"cvt.rni.s32.f32 %r0, 2.5;", 2},
    {"cvt.rmi.s64.f64 %d0, -0.5;", (uint64_t)-1},
    {"cvt.rzi.u64.f32 %d0, 1e30;", (uint64_t)-1},
    {"cvt.rzi.s32.f32 %r0, 0f7FC00000;", 0},
    {"cvt.rzi.s32.f64 %r0, 0d7FF8000000000000;", 0x80000000},
    {"cvt.rpi.f32.f32 %r0, -0.5;", 0x80000000},
    {"cvt.rz.f32.u64 %r0, -1;", 0x5f7fffff},
    {"cvt.rm.f32.s32 %r0, -16777217;", 0xcb800001},
    {"cvt.rz.f32.f64 %r0, 1e300;", 0x7f7fffff},
    {"cvt.rp.f16.f64 %h0, 1e-300;", 1},
    {"cvt.rn.f16.f32 %h0, 65520.0;", 0x7c00},
    {"cvt.rn.bf16x2.f32 %r0, 0f3F808000, 0f3F818000;", 0x3f803f82},
    {"cvt.rn.f16x2.f32 %r0, 0f7FC00000, -1.0;", 0x7fffbc00},
    {"mov.b16 %h1, 0x8001; cvt.f32.f16 %r0, %h1;", 0xb3800000},
    {"ld.global.nc.s8 %r0, [bytes+3];", 0xffffff84},
    {"mov.u64 %d1, reals; cvta.const.u64 %d1, %d1; ld.f64 %d0, [%d1+8];", 0xbfd0000000000000},
    {".local .align 16 .b64 l[2]; mov.u64 %d1, l; st.local.v2.b64 [l], {0, 9};"
     "ld.local.v2.b64 {%d1, %d0}, [%d1];",
     9},
    {".shared .b32 s; st.shared.b32 [s], 0; bar.sync 0; red.shared.add.u32 [s], %t; bar.sync 0;"
     "atom.shared.max.s32 %r0, [s], -1;",
     2016},
    {"setp.gt.u32 %p1, %t, 9; bar.red.popc.u32 %r0, 0, %p1;", 54},
    {"shfl.sync.bfly.b32 %r0, %t, 16, 31, -1;", 53},
    {"shfl.sync.up.b32 %r0|%p1, %t, 6, 0, -1; @%p1 mov.b32 %r0, 0;", 37},
    {"shfl.sync.down.b32 %r0, %t, 2, 0x181f, -1;", 39},
    {"shfl.sync.idx.b32 %r0, %t, 1, 0x1c1f, -1;", 37},
    {"setp.lt.u32 %p1, %t, 36; vote.sync.ballot.b32 %r0, !%p1, -1;", 0xfffffff0},
    {"redux.sync.add.u32 %r0, %t, -1;", 1520},
    {"mov.b32 %r1, 0; again: add.s32 %r1, %r1, 1; setp.lt.s32 %p1, %r1, %t; @%p1 bra again;"
     "shfl.sync.idx.b32 %r0, %r1, 31, 31, -1;",
     63},
    {"{ .reg .b32 %r<1>; bra end; end: mov.b32 %r0, 1; } add.s32 %r0, %r0, 2; end:", 2},
    {"and.b32 %r1, %t, 1; t: .branchtargets a, b; brx.idx %r1, t; a: mov.b32 %r0, 4; b: add.s32 "
     "%r0, %r0, 1;",
     1},
    {"{ .param .b32 a; .param .b32 b; st.param.b32 [a], %t; call (b), four_times, (a); "
     "ld.param.b32 %r0, [b]; }",
     148},
};

static bool if_ampere_or_later(const test_device *on) {
  enum { COMPUTE_CAPABILITY_MAJOR = 75 };
  int major = 0;
  return cu()->cuDeviceGetAttribute(&major, COMPUTE_CAPABILITY_MAJOR, on->index) == 0 && major >= 8;
}

TEST_EACH_GPU(instructions_give_what_ptx_specifies, if_ampere_or_later) {
  void *context = NULL;
  uint64_t *result = NULL;
  assert_cu(cuCtxCreate(&context, 0, on->index));
  assert_cu(cuMemHostAlloc((void **)&result, sizeof *result, 0));
  int wrong = 0;
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    char body[1024];
    snprintf(body, sizeof body,
             "mov.pred %%p0, 0; mov.b16 %%h0, 0; mov.b32 %%r0, 0; mov.b64 %%d0, 0;\n%s\n"
             "@%%p0 mov.b16 %%h0, 1; cvt.u32.u16 %%r7, %%h0; or.b32 %%r7, %%r7, %%r0;"
             "cvt.u64.u32 %%d7, %%r7; or.b64 %%d7, %%d7, %%d0;"
             "setp.eq.u32 %%p7, %%t, 37; @%%p7 st.b64 [%%at], %%d7;",
             cases[i].body);
    void *module = load_module(formula_around(declarations, body));
    *result = ~cases[i].result;
    assert_int_equal(launch_sample(module, 1, 64, LEGACY_STREAM, (void *)&result), 0);
    assert_cu(cuCtxSynchronize());
    unload_module(module);
    if (*result == cases[i].result) continue;
    print_error("%s gives %#llx\n", cases[i].body, (unsigned long long)*result);
    ++wrong;
  }
  assert_cu(cuCtxDestroy(context));
  assert_int_equal(wrong, 0);
}
