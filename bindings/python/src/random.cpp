// Generators and their draws.
#include "module.hpp"

namespace davit::python {
namespace {

using nb::handle;

davit_rng_state state_of(davit_rng rng) { return read<davit_rng_state>(davit_rng_get_state, rng); }

Rng create(handle seed, handle sequence, handle device) {
  const uint64_t number = to_uint64("sequence", sequence);
  if (!seed.is_none())
    return make<Rng>(davit_rng_create, to_place(device), to_uint64("seed", seed), number);
  if (number != 0) refuse_value("sequence needs a seed: without one, both come from the system");
  return make<Rng>(davit_rng_create_from_entropy, to_place(device));
}

nb::bytes save(const Rng &rng) {
  int64_t length = 0;
  check(davit_rng_save(rng, nullptr, 0, &length));
  std::vector<uint8_t> bytes(length);
  check(davit_rng_save(rng, bytes.data(), length, &length));
  return nb::bytes(bytes.data(), bytes.size());
}

Rng load(handle data, handle device) {
  const Bytes bytes(data);
  return make<Rng>(davit_rng_load, to_place(device), bytes.data(), bytes.size());
}

/// What every draw has in common: a tensor, new or given, its place in a whole, and a stream.
class Draw {
public:
  Draw(const Rng &rng, handle shape, handle dtype, davit_dtype usual, handle out, handle shard,
       handle stream)
      : rng_(rng), work_(Work::in_place(stream)) {
    if (shape.is_none() == out.is_none())
      throw nb::type_error(out.is_none()
                               ? "a draw needs either a shape or out; for one value the shape is ()"
                               : "a draw takes either a shape or out, and not both");
    if (!shard.is_none()) shard_.emplace(shard);
    if (out.is_none()) {
      const Dims extents("shape", shape);
      result_ = nb::cast(make<Tensor>(davit_tensor_create, rng, DAVIT_MEMORY_DEFAULT,
                                      to_dtype(dtype, usual), extents.data(), extents.rank(),
                                      work_.stream(rng)));
    } else {
      result_ = nb::borrow(out);
    }
    tensor_ = work_.operand("out", result_, true);
    if (const davit_dtype asked = to_dtype(dtype, 0); asked && asked != this->dtype())
      refuse_value(std::string("dtype is ") + dtype_name(asked) + ", but out holds " +
                   dtype_name(this->dtype()));
  }

  davit_dtype dtype() const { return summary_of(tensor_).dtype; }

  template <class Function, class... Parameters>
  nb::object run(Function function, Parameters... parameters) {
    call(function, rng_, tensor_, parameters..., shard_ ? shard_->get() : nullptr,
         work_.stream(tensor_));
    work_.finish();
    return result_;
  }

private:
  davit_rng rng_;
  Work work_;
  nb::object result_;
  davit_tensor tensor_ = 0;
  std::optional<Shard> shard_;
};

nb::object bits(const Rng &rng, handle shape, handle dtype, handle out, handle shard,
                handle stream) {
  return Draw(rng, shape, dtype, DAVIT_UINT32, out, shard, stream).run(davit_rng_bits);
}

template <auto function>
nb::object floats(const Rng &rng, handle shape, handle dtype, double first, double second,
                  handle out, handle shard, handle stream) {
  return Draw(rng, shape, dtype, DAVIT_FLOAT32, out, shard, stream).run(function, first, second);
}

nb::object integers(const Rng &rng, handle low, handle high, handle shape, handle dtype, handle out,
                    bool endpoint, handle shard, handle stream) {
  const auto whole = [](const char *name, handle value) {
    if (!PyIndex_Check(value.ptr()))
      refuse_type(name, "an integer, as in integers(low, high, shape)", value);
    return owned(PyNumber_Index(value.ptr()));
  };
  const nb::object first = whole("low", low);
  nb::object last = whole("high", high);
  if (!endpoint) {
    if (first >= last)
      refuse_value(nb::str("the range [{}, {}) is empty").format(first, last).c_str());
    last = last - nb::int_(1);
  }
  Draw draw(rng, shape, dtype, DAVIT_INT64, out, shard, stream);
  const auto bound = [&](const char *name, handle value) {
    return draw.dtype() == DAVIT_UINT64 ? static_cast<int64_t>(to_uint64(name, value))
                                        : to_int64(name, value);
  };
  return draw.run(davit_rng_integers, bound("low", first), bound("the highest value", last));
}

nb::object bernoulli(const Rng &rng, double p, handle shape, handle dtype, handle out, handle shard,
                     handle stream) {
  return Draw(rng, shape, dtype, DAVIT_BOOL, out, shard, stream).run(davit_rng_bernoulli, p);
}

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
            check(davit_rng_set_state(self, &state));
          },
          "How far it has got, in 32-bit words. It can be set.")
      .def(
          "reseed",
          [](const Rng &self, handle seed) {
            call(davit_rng_reseed, self, to_uint64("seed", seed));
          },
          "seed"_a, "Sets the seed and returns to position 0.")
      .def(
          "skip",
          [](const Rng &self, handle words) {
            return read<davit_rng_state>(davit_rng_skip, self, to_uint64("words", words)).position;
          },
          "words"_a, "Skips words as one step, and gives the position before.")
      .def(
          "reserve",
          [](const Rng &self, handle count, handle dtype) {
            return read<davit_rng_state>(davit_rng_reserve, self, to_dtype(dtype, 0),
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
        new (self) Rng(load(state[0], state[1]));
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
    const davit_rng_state state = state_of(self);
    return nb::str("seed={}, sequence={}, position={}")
        .format(state.seed, state.sequence, state.position);
  });
  define_state(rng);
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
            return make<Rng>(davit_rng_clone, self, to_place(device));
          },
          optional("device"), "An independent generator in the same state.")
      .def(
          "derive",
          [](const Rng &self, handle index) {
            return make<Rng>(davit_rng_derive, self, to_uint64("index", index));
          },
          "index"_a, "A child, made from the seed and sequence alone.");

  const auto shape = optional("shape"), dtype = optional("dtype"), out = optional("out"),
             shard = optional("shard"), stream = optional("stream");
  const auto of_draw = [](const char *summary) {
    return help(summary, {"shape", "dtype", "out", "shard", "stream"});
  };
  rng.def("bits", bits, shape, dtype, nb::kw_only(), out, shard, stream,
          of_draw("Raw bits, by default as uint32."))
      .def("uniform", floats<davit_rng_uniform>, shape, dtype, "low"_a = 0.0, "high"_a = 1.0,
           nb::kw_only(), out, shard, stream,
           of_draw("Values in [low, high), by default as float32."))
      .def("normal", floats<davit_rng_normal>, shape, dtype, "mean"_a = 0.0, "std"_a = 1.0,
           nb::kw_only(), out, shard, stream, of_draw("Normal values, by default as float32."))
      .def(
          "integers", integers, "low"_a, "high"_a, shape, dtype, nb::kw_only(), out,
          "endpoint"_a = false, shard, stream,
          of_draw(
              "Unbiased values in [low, high), or with endpoint [low, high], by default as int64."))
      .def("bernoulli", bernoulli, "p"_a, shape, dtype, nb::kw_only(), out, shard, stream,
           of_draw("True with probability p, by default as bool."));
}

} // namespace davit::python
