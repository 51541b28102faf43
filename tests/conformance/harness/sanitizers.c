/* What the suite needs of a sanitizer's run time, which calls these by name. */

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming) */
const char *__asan_default_options(void);
const char *__tsan_default_options(void);

/* Tests ask for impossible sizes, and a real driver maps memory in the shadow gap. GCC 12's
 * run time can misread the size of a dlopened library's thread-local block, and scan for minutes.
 */
const char *__asan_default_options(void) {
  return "allocator_may_return_null=1:protect_shadow_gap=0:intercept_tls_get_addr=0";
}

/* A forked child starts worker threads of its own. */
const char *__tsan_default_options(void) { return "allocator_may_return_null=1:die_after_fork=0"; }
/* NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming) */
