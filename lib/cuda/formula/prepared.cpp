// Launches a pass.
#include "cuda/formula/prepared.hpp"

#include "cuda/device.hpp"
#include "cuda/formula/geometry.hpp"
#include "cuda/formula/sample_setup.hpp"
#include "cuda/queue.hpp"

namespace davit::cuda::formula {
namespace {

void launch(CUfunction function, uint32_t blocks, uint32_t threads, void *words, CUstream stream) {
  DAVIT_CUDA(cuLaunchKernel, function, blocks, 1, 1, threads, 1, 1, 0, stream, &words, nullptr);
}

class Prepared final : public PreparedPass {
public:
  Prepared(const ContextRef &context_ref, Modules &modules, std::shared_ptr<const Pass> pass,
           const PassLayout &layout)
      : context_ref_(context_ref), modules_(modules), pass_(std::move(pass)),
        geometry_(*pass_, layout, context_ref.device->properties().multiprocessors) {
    modules_.get(*pass_, geometry_.layout_class);
  }

  int64_t scratch_bytes() const noexcept override {
    const Parameters &parameters = geometry_.parameters;
    return geometry_.share_bytes + (parameters.are_in_memory() ? 8 * parameters.count : 0);
  }

  void run(Engine & /*engine*/, const PassArguments &arguments, Queue &queue) const override {
    const Ref<Module> module = modules_.get(*pass_, geometry_.layout_class);
    CUstream stream = stream_of(queue);
    const Scope scope(context_ref_);
    std::array<uint64_t, most_launch_words> words; // Only those that the kernel has are read.
    if (geometry_.parameters.are_in_memory())
      send_parameters(*module, arguments, words, stream);
    else
      fill(words.data(), arguments);
    if (geometry_.cleared_bytes > 0)
      DAVIT_CUDA(cuMemsetD32Async, device_pointer(arguments.scratch), 0,
                 geometry_.cleared_bytes / 4, stream);
    launch(module->main, geometry_.blocks, geometry_.threads, words.data(), stream);
    if (geometry_.layout_class.is_split)
      launch(module->finishing, geometry_.finishing_blocks, geometry_.threads, words.data(),
             stream);
  }

private:
  void fill(uint64_t *words, const PassArguments &arguments) const {
    const Parameters &parameters = geometry_.parameters;
    std::ranges::copy(geometry_.words, words);
    words[Parameters::fault] = device_pointer(arguments.fault);
    words[Parameters::scratch] = device_pointer(arguments.scratch);
    std::ranges::copy(arguments.starts.first(pass_->operands.size()), words + parameters.starts);
    std::ranges::copy(arguments.numbers.first(pass_->number_count), words + parameters.numbers);
    for (int index = 0; index < pass_->stream_count; ++index)
      write_stream(words + parameters.stream(index), arguments.streams[index]);
    if (parameters.samples == parameters.count) return;
    int samples = 0;
    for (const Instruction &instruction : pass_->body)
      if (instruction.op == Op::sample)
        write_sample(words + parameters.sample(samples++), *pass_, instruction, arguments);
  }

  // By launches, which unlike copies take their bytes at once. Leaves the address in `words`.
  void send_parameters(const Module &module, const PassArguments &arguments,
                       std::span<uint64_t, most_launch_words> words, CUstream stream) const {
    std::vector<uint64_t> all(geometry_.parameters.count);
    fill(all.data(), arguments);
    const CUdeviceptr address = device_pointer(arguments.scratch + geometry_.share_bytes);
    const auto room = words.subspan(2);
    for (size_t sent = 0; sent < all.size(); sent += room.size()) {
      words[0] = address + (8 * sent);
      words[1] = std::min(room.size(), all.size() - sent);
      std::copy_n(all.data() + sent, words[1], room.begin());
      launch(module.parameters, 1, most_launch_words, words.data(), stream);
    }
    words[0] = address;
  }

  ContextRef context_ref_;
  Modules &modules_;
  std::shared_ptr<const Pass> pass_;
  Geometry geometry_;
};

} // namespace

std::unique_ptr<PreparedPass> prepare(const ContextRef &context_ref, Modules &modules,
                                      const std::shared_ptr<const Pass> &pass,
                                      const PassLayout &layout) {
  if (pass->sums_prefixes) return prepare_prefix_sums(context_ref, modules, pass, layout);
  return std::make_unique<Prepared>(context_ref, modules, pass, layout);
}

} // namespace davit::cuda::formula
