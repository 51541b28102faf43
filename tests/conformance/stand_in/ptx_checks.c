/* A formula's kernel is ordered like other work, and the stand-in catches what is wrong with one.
 */
#include "support.h"

enum { OUT_OF_MEMORY = 2, LAUNCH_FAILED = 719 };

static void *first;
static void *second;
static void *memory;
static uint32_t *pinned;

static void set_up(void) {
  void *context = NULL;
  assert_cu(cuCtxCreate(&context, 0, 0));
  assert_cu(cuStreamCreateWithPriority(&first, STREAM_NON_BLOCKING, 0));
  assert_cu(cuStreamCreateWithPriority(&second, STREAM_NON_BLOCKING, 0));
  assert_cu(cuMemAlloc(&memory, 20));
  assert_cu(cuMemHostAlloc((void **)&pinned, 16, 0));
  pinned[0] = 0;
}

static void *load(const char *body) { return load_module(formula_around("", body)); }

static void launch(void *module, void *stream, void *at) {
  assert_int_equal(launch_sample(module, 2, 64, stream, (void *)&at), 0);
}

static const char *const store = "st.global.u32 [%at], 7;";

TEST_IN_FRESH_PROCESS(a_kernel_runs_when_its_stream_gets_to_it) {
  set_up();
  launch(load(store), first, pinned);
  assert_cu(cuStreamSynchronize(second));
  assert_int_equal(pinned[0], 0);
  assert_cu(cuStreamSynchronize(first));
  assert_int_equal(pinned[0], 7);
}

TEST_IN_FRESH_PROCESS(a_users_kernel_does_not_run) {
  set_up();
  launch(load_module(formula_around("", store) + sizeof "// Davit formula"), first, pinned);
  assert_cu(cuCtxSynchronize());
  assert_int_equal(pinned[0], 0);
}

TEST_IN_FRESH_PROCESS(loads_and_launches_are_counted_and_fail_on_demand) {
  set_up();
  void *module = load(store);
  stand_in()->start_failing("cuLaunchKernel", 1, false, OUT_OF_MEMORY);
  assert_int_equal(launch_sample(module, 1, 32, first, (void *)&pinned), OUT_OF_MEMORY);
  unload_module(module);
  assert_int_equal(pinned[0], 0);
  assert_int_equal(stand_in()->calls_to("cuModuleLoadDataEx"), 1);
  assert_int_equal(stand_in()->calls_to("cuModuleUnload"), 1);
}

TEST_IN_FRESH_PROCESS(a_trap_is_a_fault_of_the_context) {
  set_up();
  launch(load("trap;"), first, memory);
  assert_int_equal(cu()->cuStreamSynchronize(first), LAUNCH_FAILED);
}

TEST_IN_FRESH_PROCESS(fresh_state_is_poison_in_every_block) {
  set_up();
  launch(load(".shared .b32 s; .local .b32 l; ld.shared.b32 %r1, [s]; ld.local.b32 %r2, [l];"
              "st.v2.b32 [%at], {%r0, %r1}; st.b32 [%at+8], %r2; bar.sync 0;"
              "mov.b32 %r0, 0; st.shared.b32 [s], 0; st.local.b32 [l], 0;"),
         first, pinned);
  assert_cu(cuCtxSynchronize());
  for (int i = 0; i < 3; ++i) assert_int_equal(pinned[i], 0xcdcdcdcd);
}

TEST_IN_FRESH_PROCESS(an_approximation_is_not_the_nearest_float) {
  set_up();
  launch(load("rcp.approx.f32 %r0, 3.0; rcp.rn.f32 %r1, 3.0; st.v2.b32 [%at], {%r0, %r1};"), first,
         pinned);
  assert_cu(cuCtxSynchronize());
  assert_int_equal(pinned[0], 0x3eaaaaaa);
  assert_int_equal(pinned[1], 0x3eaaaaab);
}

static const struct {
  const char *body;
  const char *complaint;
} faults[] = {
    {"setp.eq.u32 %p0, %t, 37;\n@%p0 ld.u32 %r0, [%at+20];",
     "line 11 `@%p0 ld.u32 %r0, [%at+20];`, thread 37 of block 0"},
    {"st.global.u8 [%at+-1], 0;", "no live allocation"},
    {"ld.global.v2.u32 {%r0, _}, [%at+16];", "out of bounds"},
    {"ld.global.u32 %r0, [%at+2];", "misaligned"},
    {"ld.u32 %r0, [%at]; st.v2.u32 [%at+4], {0, 0};", "misaligned"},
    {".shared .align 4 .b8 s[8]; ld.shared.u64 %d0, [s];", "misaligned"},
    {".shared .b32 s[4]; .shared .b32 next; st.shared.b32 [s+16], 0;", "offset 16 in s"},
    {".local .b32 l[4]; cvta.local.u64 %d0, l; ld.b32 %r0, [%d0+-4];", "offset -4 in l"},
    {"ld.param.u32 %r0, [arguments+8];", "offset 8 in arguments"},
    {".local .b32 l; ld.shared.b32 %r0, [l];", "no variable of that space"},
    {".shared .b32 s; mov.u64 %d0, s; ld.b32 %r0, [%d0];", "no live allocation"},
    {".const .b32 c = 1; st.b32 [c], 0;", "read-only"},
    {".shared .b8 s[49153]; st.shared.b8 [s], 0;", "48 KiB"},
    {"setp.lt.u32 %p0, %t, 32; @%p0 ret; bar.sync 0;", "only 32 of the block's threads"},
    {"setp.eq.u32 %p0, %t, 0; @!%p0 bar.sync 0; @%p0 bar.sync 0;", "only 1 of the block's threads"},
    {"setp.eq.u32 %p0, %t, 9; @%p0 exit; shfl.sync.bfly.b32 %r0, %t, 1, 31, -1;",
     "not all threads"},
    {"bar.warp.sync 1;", "not in its own mask"},
    {"t: .branchtargets a; brx.idx %t, t; a: ret;", "past the last target"},
    {"\nsad.u32 %r0, 1, 2, 3;", "line 11 `sad.u32 %r0, 1, 2, 3;`: sad.u32 is not modelled"},
    {"add.rn.u32 %r0, 1, 2;", ".rn is not modelled"},
    {"add.u32 %r0, 1, 2, 3;", "too many operands"},
    {"add.u64 %d0, %r0, 1;", "%r0 has 32 bits, not 64"},
    {"mov.b32 %r8, 0;", "%r8 is not declared"},
    {"bra inner; { inner: ret; }", "inner is not defined"},
};
static const char *faulty_body;

static void run_faulty_body(void) {
  set_up();
  launch(load(faulty_body), first, memory);
  assert_cu(cuCtxSynchronize());
}

TEST_IN_FRESH_PROCESS(a_faulty_kernel_aborts_with_its_line_and_cause) {
  for (int i = 0; i < COUNT_OF(faults); ++i) {
    faulty_body = faults[i].body;
    assert_aborts(run_faulty_body, faults[i].complaint);
  }
}

static void *from_pool(void) {
  int (*create)(void **, const void *) = NULL;
  int (*allocate)(void **, size_t, void *, void *) = NULL;
  require_driver_function("cuMemPoolCreate", 11020, (void *)&create);
  require_driver_function("cuMemAllocFromPoolAsync", 11020, (void *)&allocate);
  /* Pinned, and on device 0. */
  const int properties[32] = {[0] = 1, [2] = 1};
  void *pool = NULL;
  void *block = NULL;
  assert_int_equal(create(&pool, properties), 0);
  assert_int_equal(allocate(&block, 4, pool, first), 0);
  assert_cu(cuCtxSynchronize());
  return block;
}

static void free_on(void *stream, void *block) {
  int (*release)(void *, void *) = NULL;
  require_driver_function("cuMemFreeAsync", 11020, (void *)&release);
  assert_int_equal(release(block, stream), 0);
}

TEST_IN_FRESH_PROCESS(a_free_that_follows_a_kernel_and_work_on_other_bytes_are_no_races) {
  set_up();
  void *outer = load("st.u32 [%at], 1; st.u32 [%at+8], 3;");
  void *block = from_pool();
  launch(outer, first, pinned);
  launch(outer, second, pinned + 1);
  void *inner = load(store);
  launch(outer, first, pinned);
  assert_cu(cuMemsetD32Async(pinned + 1, 2, 1, second));
  launch(inner, second, pinned + 3);
  launch(inner, first, block);
  free_on(first, block);
  assert_cu(cuCtxSynchronize());
  assert_memory_equal(pinned, ((uint32_t[]){1, 2, 3, 7}), 16);
}

static void launch_after_free(void) {
  set_up();
  void *module = load(store);
  void *block = from_pool();
  free_on(second, block);
  launch(module, first, block);
  assert_cu(cuStreamSynchronize(first));
}

static void free_beside_kernel(void) {
  set_up();
  void *block = from_pool();
  launch(load(store), first, block);
  free_on(second, block);
  assert_cu(cuStreamSynchronize(first));
}

static void use_another_contexts_memory(void) {
  set_up();
  void *theirs = memory;
  set_up();
  launch(load(store), first, theirs);
  assert_cu(cuCtxSynchronize());
}

static void read_beside_a_write_that_finishes_first(void) {
  set_up();
  void *module = load("ld.u32 %r0, [%at+4];");
  assert_cu(cuMemsetD32Async(memory, 1, 2, second));
  launch(module, first, memory);
  assert_cu(cuStreamSynchronize(second));
  assert_cu(cuStreamSynchronize(first));
}

static void race_two_kernels(void) {
  set_up();
  void *module = load(store);
  launch(module, first, memory);
  launch(module, second, memory);
  assert_cu(cuCtxSynchronize());
}

TEST_IN_FRESH_PROCESS(a_kernel_that_is_out_of_order_aborts) {
  assert_aborts(launch_after_free, "no live allocation");
  assert_aborts(use_another_contexts_memory, "that the context can reach");
  assert_aborts(free_beside_kernel, "races with a cuMemFreeAsync");
  assert_aborts(read_beside_a_write_that_finishes_first, "races with a cuMemsetD32Async");
  assert_aborts(race_two_kernels, "races with a cuLaunchKernel");
}
