#include "core/storage.hpp"

#include "core/error.hpp"
#include "platform/short_lock.hpp"

namespace davit {
namespace {

using platform::ShortLock;

std::atomic<uint64_t> next_id{1};

} // namespace

Storage::Storage(Ref<Block> block, void *begin, int64_t bytes) noexcept
    : block(std::move(block)), begin(static_cast<std::byte *>(begin)), bytes(bytes), id(next_id++) {
}

void Storage::track(davit_handle handle) {
  std::vector<davit_handle> to_check;
  {
    const ShortLock lock(this);
    if (!is_freed_) {
      if (first_handle_ == 0) {
        first_handle_ = handle;
        return;
      }
      other_handles_.push_back(handle);
      if (other_handles_.size() < prune_at_) return;
      to_check = other_handles_;
    }
  }
  if (to_check.empty())
    fail(DAVIT_ERROR_INVALID_HANDLE, "the tensor is stale: its storage has been freed");

  // Looking at handles takes their locks, so it is done on a copy.
  std::erase_if(to_check, is_live);
  std::ranges::sort(to_check);
  const ShortLock lock(this);
  std::erase_if(other_handles_,
                [&](davit_handle other) { return std::ranges::binary_search(to_check, other); });
  prune_at_ = 2 * other_handles_.size() + least_to_prune;
}

void Storage::free() noexcept {
  davit_handle first = 0;
  std::vector<davit_handle> others;
  {
    const ShortLock lock(this);
    is_freed_ = true;
    first = first_handle_;
    others.swap(other_handles_);
  }
  withdraw_object(first);
  for (const davit_handle handle : others) withdraw_object(handle);
}

bool Storage::is_freed() const noexcept {
  const ShortLock lock(this);
  return is_freed_;
}

} // namespace davit
