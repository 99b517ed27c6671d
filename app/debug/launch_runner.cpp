#include "debug/launch_runner.h"

#include <atomic>
#include <cstring>

#include "device/cpu/cpu_device.h"
#include "pipeline/launch/call_records.h"
#include "ptx/handle_table.h"

namespace texscope::debug {

LaunchRunner::LaunchRunner(const LaunchCopy& launch, std::shared_ptr<const Program> program)
    : launch_(launch), program_(std::move(program)), device_(make_cpu_device()) {
    for (const LaunchCopy::Storage& storage : launch.storages) {
        const bool is_array = storage.address == 0;
        arrays_.push_back(is_array ? device_->make_texture(storage.shape) : nullptr);
        buffers_.push_back(
            is_array ? nullptr : device_->make_buffer(std::max<u64>(storage.before.size(), 1)));
        addresses_.push_back(is_array ? 0 : buffers_.back()->address());
    }
    std::vector<ptx::HandleEntry> handles(2 * ptx::handle_places);
    for (const LaunchCopy::Object& object : launch.objects) {
        const View& view = object.view;
        objects_.push_back(
            view.memory
                ? device_->make_memory_texture(addresses_[*view.target] + view.memory->offset, view)
                : arrays_[*view.target]->make_object(object.kind, view, object.levels));
        handles[(object.kind == ResourceKind::surface ? ptx::handle_places : 0) +
                object.handle % ptx::handle_places] = {object.handle, objects_.back()->handle()};
    }
    module_ = device_->load(program_);
    if (const Symbol* const table = program_->variable(ptx::handle_table_name))
        module_->write_variable(*table, bytes_of(handles));
    for (const Symbol& symbol : program_->symbols) {
        if (!symbol.is_users_variable()) continue;
        const auto given = launch.variables.find(symbol.readable);
        first_values_[symbol.name] =
            given != launch.variables.end() && given->second.size() == symbol.size
                ? moved(given->second)
                : module_->read_variable(symbol);
    }
}

std::vector<u8> LaunchRunner::moved(std::span<const u8> bytes) const {
    std::vector<u8> result(bytes.begin(), bytes.end());
    u64 lowest = ~u64{0};
    u64 highest = 0;
    for (const LaunchCopy::Storage& storage : launch_.storages) {
        if (storage.address == 0) continue;
        lowest = std::min(lowest, storage.address);
        highest = std::max(highest, storage.address + storage.before.size());
    }
    for (std::size_t at = 0; at + sizeof(u64) <= result.size(); at += sizeof(u64)) {
        u64 word = 0;
        std::memcpy(&word, &result[at], sizeof word);
        for (std::size_t i = 0; word >= lowest && word <= highest && i < addresses_.size(); ++i) {
            const LaunchCopy::Storage& storage = launch_.storages[i];
            const u64 here = word - storage.address + addresses_[i];
            if (storage.address != 0 && word - storage.address <= storage.before.size())
                std::memcpy(&result[at], &here, sizeof here);
        }
    }
    return result;
}

void LaunchRunner::reset(Module& module) {
    for (std::size_t i = 0; i < addresses_.size(); ++i) {
        const std::vector<u8>& bytes = launch_.storages[i].before;
        // The host's addresses are this device's too.
        arrays_[i] ? arrays_[i]->copy_from(reinterpret_cast<u64>(bytes.data()))
                   : device_->write(addresses_[i], moved(bytes));
    }
    for (const Symbol& symbol : program_->symbols) {
        if (first_values_.contains(symbol.name))
            module.write_variable(symbol, first_values_.at(symbol.name));
    }
}

std::string LaunchRunner::run(cpu::probes::State& state, const std::stop_token& stop) {
    reset(*module_);
    CallRecords calls(*device_, *program_);
    calls.reset();
    if (const Symbol* const variable = program_->variable("texscope_launch_state");
        variable != nullptr && !program_->sites.empty()) {
        LaunchState for_printf = calls.state_for(0, false);
        module_->write_variable(*variable, bytes_of(for_printf));
    }
    std::vector<cpu::probes::Range> ranges;
    for (const std::unique_ptr<Buffer>& buffer : buffers_) {
        if (buffer) ranges.push_back({buffer->address(), buffer->address() + buffer->size()});
    }
    for (const auto& [start, end] : device_->memory_ranges()) ranges.push_back({start, end});
    const std::unique_ptr<Buffer> mapped = buffer_with(*device_, ranges);
    state.ranges = mapped->address();
    state.range_count = ranges.size();
    const std::unique_ptr<Buffer> shared = buffer_with(*device_, std::vector{state});
    u64 address = shared->address();
    module_->write_variable(*program_->variable(cpu::probes::state_variable), bytes_of(address));

    std::vector<std::string> arguments;
    for (const std::string& argument : launch_.arguments) {
        const std::vector<u8> bytes =
            moved({reinterpret_cast<const u8*>(argument.data()), argument.size()});
        arguments.emplace_back(bytes.begin(), bytes.end());
    }
    cpu::probes::State& live = contents_of<cpu::probes::State>(*shared)[0];
    const std::stop_callback cancel(stop, [&] { std::atomic_ref(live.is_cancelled) = 1; });
    std::string fault;
    try {
        // The probes make a whole grid many times slower.
        module_->launch(launch_.shape, arguments,
                        launch_.limit_seconds * (state.block == cpu::probes::nobody ? 20 : 1));
        device_->wait();
    } catch (const KernelFault& error) {
        fault = error.kind == KernelFault::Kind::timed_out ? "it ran past the time limit"
                                                           : error.what();
    }
    if (stop.stop_requested()) throw Cancelled();
    state = live;
    return fault;
}

std::vector<u8> LaunchRunner::read(std::size_t storage) {
    std::vector<u8> bytes(launch_.storages[storage].before.size());
    arrays_[storage] ? arrays_[storage]->read_all(bytes.data())
                     : device_->read(addresses_[storage], bytes);
    return bytes;
}

}  // namespace texscope::debug
