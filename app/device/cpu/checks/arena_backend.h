// The checks' records on the CPU device, which are in the arena.
#pragma once

#include "instrument/launch/backend.h"
#include "platform/arena.h"

namespace texscope::cpu {

class ArenaBackend final : public instrument::Backend {
  public:
    explicit ArenaBackend(Arena& arena) : arena_(arena) {}

    u64 allocate(u64 bytes) override;
    void release(u64 address) noexcept override;
    u64 free_bytes() override;
    void write(u64 address, std::span<const std::byte> bytes) override;
    void read(u64 address, std::span<std::byte> bytes) override;
    void fill(u64 address, u8 value, u64 bytes) override;
    void launch_tool(const char* name, u64 items, std::vector<std::string> arguments) override;

  private:
    Arena& arena_;
};

}  // namespace texscope::cpu
