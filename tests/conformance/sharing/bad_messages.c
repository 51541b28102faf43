/* Messages that are damaged, or that say what is not so. Each is refused, and leaves nothing. */
#include "support.h"

#include <fcntl.h>
#include <sys/mman.h>

static void assert_refused(const message *bad, davit_place place, davit_code code,
                           const char *fragment) {
  const socket_pair sockets = new_sockets(SOCK_STREAM);
  const int descriptors = open_descriptors();
  davit_tensor out = 0;
  assert_error(import_message(bad, place, &out), code, fragment);
  send_raw(sockets.near, &bad->wire, sizeof bad->wire, bad->descriptor, 1);
  assert_error(davit_shared_receive(sockets.far, place, &out), code, fragment);
  assert_int_equal(out, 0);
  assert_int_equal(open_descriptors(), descriptors);
  close_sockets(sockets);
}

#define REFUSED_WITH(field, value, code, fragment)         \
  do {                                                     \
    message bad = good;                                    \
    bad.field = (value);                                   \
    assert_refused(&bad, 0, DAVIT_ERROR_##code, fragment); \
  } while (0)

TEST_EACH_DEVICE(a_damaged_description_is_refused) {
  const message good = message_of(new_shared_words(on->device, 1), 0);
  REFUSED_WITH(wire.magic[0], 'x', INVALID_ARGUMENT, "no description");
  REFUSED_WITH(wire.version, 2, UNSUPPORTED, "newer");
  REFUSED_WITH(wire.version, 0, INVALID_ARGUMENT, "version");
  REFUSED_WITH(wire.flags, 2, INVALID_ARGUMENT, "flags");
  REFUSED_WITH(wire.id[0], 0, INVALID_ARGUMENT, "no id");
  REFUSED_WITH(wire.uuid[71], 'x', INVALID_ARGUMENT, "UUID");
  REFUSED_WITH(wire.uuid[0], 'x', UNAVAILABLE, "is on the GPU");
  REFUSED_WITH(wire.bytes, -1, INVALID_ARGUMENT, "-1 bytes");
  REFUSED_WITH(wire.dtype, 0, INVALID_ARGUMENT, "dtype");
  REFUSED_WITH(wire.rank, 65, INVALID_ARGUMENT, "rank");
  REFUSED_WITH(wire.shape[0], -1, INVALID_ARGUMENT, "negative");
  REFUSED_WITH(wire.shape[0], INT64_MAX, INVALID_ARGUMENT, "overflows");
  REFUSED_WITH(wire.shape[0], WORDS + 1, INVALID_ARGUMENT, "reaches past");
  REFUSED_WITH(wire.strides[0], -1, INVALID_ARGUMENT, "reaches past");
  REFUSED_WITH(wire.offset, 4, INVALID_ARGUMENT, "reaches past");
  REFUSED_WITH(wire.offset, INT64_MIN, INVALID_ARGUMENT, "reaches past");
  message odd = good;
  odd.wire.shape[0] = odd.wire.offset = 1;
  assert_refused(&odd, 0, DAVIT_ERROR_INVALID_ARGUMENT, "aligned");
  close(good.descriptor);
}

TEST_EACH_DEVICE(a_descriptor_of_the_wrong_size_is_refused) {
  const message good = message_of(new_shared_words(on->device, 1), 0);
  REFUSED_WITH(wire.bytes, 64 * MIB, INVALID_ARGUMENT, "wrong size");
  REFUSED_WITH(wire.bytes, INT64_MAX, INVALID_ARGUMENT, "wrong size");
  close(good.descriptor);
}

TEST_EACH_DEVICE(a_descriptor_of_the_wrong_kind_is_refused) {
  const message good = message_of(new_shared_words(on->device, 1), 0);
  const socket_pair sockets = new_sockets(SOCK_STREAM);
  const int others[] = {open("/dev/null", O_RDWR), open("/", O_RDONLY),
                        open("/proc/self/exe", O_RDONLY), dup(sockets.near)};
  for (int i = 0; i < COUNT_OF(others); ++i) {
    REFUSED_WITH(descriptor, others[i], INVALID_ARGUMENT, "the descriptor is");
    close(others[i]);
  }
  message closed = good;
  closed.descriptor = -2;
  davit_tensor out = 0;
  assert_error(import_message(&closed, 0, &out), DAVIT_ERROR_INVALID_ARGUMENT, "not open");
  close(good.descriptor);
  close_sockets(sockets);
}

static void assert_not_held(const message *given, davit_place place) {
  davit_tensor out = 0;
  assert_error(import_message(given, place, &out), DAVIT_ERROR_INVALID_ARGUMENT, "does not hold");
}

TEST_EACH_DEVICE(no_descriptor_gives_only_what_the_context_holds) {
  const davit_tensor made = new_shared_words(on->device, 7);
  const davit_place other = new_context(on->device);
  message writable = message_of(made, 0);
  close(writable.descriptor);
  writable.descriptor = -1;
  message read_only = writable;
  read_only.wire.flags = DAVIT_TENSOR_READ_ONLY;
  assert_not_held(&read_only, other);

  davit_tensor out = 0;
  passed_to(other, made, DAVIT_TENSOR_READ_ONLY);
  assert_not_held(&writable, other);
  assert_ok(import_message(&read_only, other, &out));
  assert_words(release_later(out), 7);
  assert_error(davit_tensor_fill(out, &(uint32_t){8}, DAVIT_UINT32, 0), DAVIT_ERROR_READ_ONLY,
               "read-only");

  assert_ok(import_message(&writable, 0, &out));
  assert_ok(davit_tensor_fill(release_later(out), &(uint32_t){8}, DAVIT_UINT32, 0));
  assert_words(made, 8);
  message larger = writable;
  larger.wire.bytes *= 2;
  assert_not_held(&larger, 0);
  writable.wire.id[1] ^= 1;
  assert_not_held(&writable, 0);
}

TEST_EACH_PAIR(another_devices_descriptor_is_refused) {
  const message good = message_of(new_shared_words(to->device, 1), 0);
  message mixed = message_of(new_shared_words(from->device, 2), 0);
  if (from != to) {
    REFUSED_WITH(descriptor, mixed.descriptor, INVALID_ARGUMENT, "the descriptor is");
  } else {
    /* On the host the id alone does not make it the memory that is already mapped. */
    davit_tensor tensor = 0;
    mixed.wire = good.wire;
    assert_ok(import_message(&mixed, to->is_gpu ? new_context(to->device) : 0, &tensor));
    assert_words(release_later(tensor), 2);
    message neither = good;
    neither.descriptor = -1;
    if (!to->is_gpu) assert_not_held(&neither, 0);
  }
  close(good.descriptor);
  close(mixed.descriptor);
}

TEST(host_memory_that_could_shrink_is_refused) {
  const message good = message_of(new_shared_words(cpu_device(), 1), 0);
  const int file = memfd_create("unsealed", MFD_ALLOW_SEALING);
  assert_int_equal(ftruncate(file, WORD_BYTES), 0);
  REFUSED_WITH(descriptor, file, INVALID_ARGUMENT, "not sealed");
  assert_int_equal(fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_WRITE), 0);
  REFUSED_WITH(descriptor, file, INVALID_ARGUMENT, "read-only");
  assert_int_equal(ftruncate(good.descriptor, 0), -1);
  close(file);
  close(good.descriptor);
}

static void assert_not_received(int type, size_t size, int copies, bool hangs_up,
                                const char *fragment) {
  const message sent[2] = {message_of(new_shared_words(cpu_device(), 1), 0)};
  const int descriptors = open_descriptors();
  const socket_pair sockets = new_sockets(type);
  davit_tensor out = 0;
  send_raw(sockets.near, sent, size, sent[0].descriptor, copies);
  if (hangs_up) shutdown(sockets.near, SHUT_WR);
  assert_error(davit_shared_receive(sockets.far, 0, &out), DAVIT_ERROR_INVALID_ARGUMENT, fragment);
  close_sockets(sockets);
  assert_int_equal(open_descriptors(), descriptors);
  close(sent[0].descriptor);
}

TEST(a_message_of_the_wrong_length_is_refused) {
  assert_not_received(SOCK_STREAM, 100, 1, true, "truncated: it has 100 of 1152");
  assert_not_received(SOCK_SEQPACKET, 100, 1, false, "truncated");
  assert_not_received(SOCK_SEQPACKET, DAVIT_DESCRIPTION_BYTES + 1, 1, false, "longer");
  davit_tensor out = 0;
  assert_error(davit_shared_import(scratch(9), 9, 0, 0, &out), DAVIT_ERROR_INVALID_ARGUMENT,
               "truncated");
}

TEST(a_sender_that_stalls_does_not_hang_the_receiver) {
  assert_not_received(SOCK_STREAM, 100, 1, false, "truncated");
}

TEST(a_message_needs_exactly_one_descriptor) {
  assert_not_received(SOCK_STREAM, DAVIT_DESCRIPTION_BYTES, 0, false, "0 descriptors");
  assert_not_received(SOCK_STREAM, DAVIT_DESCRIPTION_BYTES, 2, false, "2 descriptors");
  /* Of more than fit in Davit's buffer, the system closes the rest, but qemu leaves them open. */
  const int many = getenv("MESON_EXE_WRAPPER") ? 100 : 200;
  assert_not_received(SOCK_STREAM, DAVIT_DESCRIPTION_BYTES, many, false, "must have one");
}
