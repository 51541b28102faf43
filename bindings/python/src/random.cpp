// Generators and their state.
#include "draws.hpp"
#include "graphs.hpp"
#include "module.hpp"

namespace davit::python {
namespace {

using nb::handle;

davit_rng_state state_of(davit_rng rng) { return read<davit_rng_state>(davit_rng_get_state, rng); }

/// For a call that sets the position or moves it with no draw.
davit_rng to_move(const Rng &rng) {
  refuse_if_capturing("a generator cannot be reseeded or moved in a capture, as a replay would not "
                      "do that again; do it between replays");
  return rng;
}

/// The library refuses a draw from such a generator in its own recordings, but cannot tell that one
/// was made in a capture.
void refuse_making_in_capture() {
  refuse_if_capturing("a generator cannot be made in a capture, as replays would move it on and "
                      "not make it again; make it before the capture");
}

Rng create(handle seed, handle sequence, handle device) {
  const uint64_t number = to_uint64("sequence", sequence);
  if (!seed.is_none()) {
    refuse_making_in_capture();
    return make<Rng>(davit_rng_create, to_place(device), to_uint64("seed", seed), number);
  }
  if (number != 0) refuse_value("sequence needs a seed: without one, both come from the system");
  return make<Rng>(davit_rng_create_from_entropy, to_place(device));
}

nb::bytes save(const Rng &rng) {
  int64_t length = 0;
  call(davit_rng_save, rng, nullptr, 0, &length);
  std::vector<uint8_t> bytes(length);
  call(davit_rng_save, rng, bytes.data(), length, &length);
  return nb::bytes(bytes.data(), bytes.size());
}

Rng load_on(davit_place place, handle data) {
  const Bytes bytes(data);
  refuse_making_in_capture();
  return make<Rng>(davit_rng_load, place, bytes.data(), bytes.size());
}

Rng load(handle data, handle device) { return load_on(to_place(device), data); }

void define_state(nb::class_<Rng, Handle> &rng) {
  rng.def_prop_ro(
         "seed", [](const Rng &self) { return state_of(self).seed; }, "The 64-bit seed.")
      .def_prop_ro(
          "sequence", [](const Rng &self) { return state_of(self).sequence; },
          "Which of the seed's independent streams it is.")
      .def_prop_rw(
          "position", [](const Rng &self) { return state_of(self).position; },
          [](const Rng &self, handle position) {
            davit_rng_state state = state_of(self);
            state.position = to_uint64("position", position);
            call(davit_rng_set_state, to_move(self), &state);
          },
          "How far it has got, in 32-bit words. It can be set.")
      .def(
          "reseed",
          [](const Rng &self, handle seed) {
            call(davit_rng_reseed, to_move(self), to_uint64("seed", seed));
          },
          "seed"_a, "Sets the seed and returns to position 0.")
      .def(
          "skip",
          [](const Rng &self, handle words) {
            return read<davit_rng_state>(davit_rng_skip, to_move(self), to_uint64("words", words))
                .position;
          },
          "words"_a, "Skips words as one step, and gives the position before.")
      .def(
          "reserve",
          [](const Rng &self, handle count, handle dtype) {
            return read<davit_rng_state>(davit_rng_reserve, to_move(self), to_dtype(dtype, 0),
                                         to_int64("count", count))
                .position;
          },
          "count"_a, "dtype"_a,
          "Skips what a draw of `count` elements would use, and gives the position of the first.")
      .def("save", save, "The state, as bytes that any machine and any later release can load.")
      .def_static("load", load, "data"_a, optional("device"),
                  "The generator whose state save() gave.")
      .def("__getstate__", [](const Rng &self) { return tuple_of(save(self), device_id(self)); })
      .def("__setstate__", [](Rng *self, const nb::tuple &state) {
        if (state.size() != 2) refuse_value("this is not the state of a pickled Rng");
        new (self) Rng(load_on(pickled_device(state[1]), state[0]));
      });
}

} // namespace

void define_random(nb::module_ &module) {
  nb::class_<Rng, Handle> rng(
      module, "Rng",
      "A generator whose values are the same on any device.\n\n"
      "Rng(seed=42).normal((3, 4)) makes a tensor, and normal(out=x) fills\n"
      "any library's array. Each draw moves `position` on.");
  define_repr(rng, [](davit_handle self) {
    davit_rng_state state{};
    state.struct_size = sizeof state;
    davit_error *error = try_call(davit_rng_get_state, self, &state);
    if (davit_error_code(error) == DAVIT_ERROR_CAPTURING) {
      davit_error_free(error);
      return nb::str("...");
    }
    check(error);
    return formatted("seed={}, sequence={}, position={}", state.seed, state.sequence,
                     state.position);
  });
  define_state(rng);
  define_draws(rng);
  define_numpy_random(module, rng);
  rng.def(
         "__init__",
         [](Rng *self, handle seed, handle sequence, handle device) {
           new (self) Rng(create(seed, sequence, device));
         },
         optional("seed"), "sequence"_a = 0, optional("device"),
         "With no seed, it is seeded from the system's entropy.")
      .def_static(
          "default",
          [](handle device) { return make<Rng>(davit_rng_get_default, to_place(device)); },
          optional("device"), "The device's generator, which the whole process shares.")
      .def(
          "clone",
          [](const Rng &self, handle device) {
            refuse_making_in_capture();
            return make<Rng>(davit_rng_clone, self, to_place(device));
          },
          optional("device"), "An independent generator in the same state.")
      .def(
          "derive",
          [](const Rng &self, handle index) {
            refuse_making_in_capture();
            return make<Rng>(davit_rng_derive, self, to_uint64("index", index));
          },
          "index"_a, "A child, made from the seed and sequence alone.");
}

} // namespace davit::python
