#include <fmt/format.h>

#include "check/setup_rules.h"
#include "pipeline/plan/arguments.h"
#include "pipeline/plan/plan.h"

namespace texscope {
namespace {

constexpr Size default_block{16, 16};

constexpr u64 most_checked_threads = 0xfffffffe;  // checks number threads in 32 bits

Dim3 flat_sides(Size size) {
    return {static_cast<u32>(size.width), static_cast<u32>(size.height), 1};
}

/// Such kernels often have no bounds check, so a block that divides the count is worth having.
int block_for(u64 threads) {
    for (int block = 256; block > 1; --block) {
        if (threads % block == 0) return block;
    }
    return 1;
}

void plan_one_dimension(const Pass& pass, const Signature& signature, Plan& plan) {
    const Spread spread = signature.usage.spread;
    const Size size = plan.output.stacked();
    u64 count = element_count(plan, signature);
    std::string_view what = "one thread for each element";
    if (spread != Spread::thread_per_element) {
        count = spread == Spread::thread_per_column ? size.width : size.height;
        what = spread == Spread::thread_per_column ? "one thread for each column"
                                                   : "one thread for each row";
    }
    plan.launch.block = pass.block.value_or(flat_sides({block_for(count), 1}));
    u64 blocks = (count + plan.launch.block.x - 1) / plan.launch.block.x;
    if (spread == Spread::block_per_row) {
        plan.launch.block = pass.block.value_or(Dim3{128, 1, 1});
        blocks = count;
        what = "one block for each row";
    }
    plan.launch.grid = {static_cast<u32>(std::min<u64>(blocks, 0x7fffffff)), 1, 1};
    plan.findings.emplace_back(
        Rule::binding_guessed,
        fmt::format("the kernel never reads a y index, so the launch is 1D, with {}: {} of {}",
                    what, count_of(blocks, "block"), count_of(plan.launch.block.x, "thread")),
        "choose another with --block and --grid", signature.where);
}

}  // namespace

void plan_launch(const Pass& chosen, const Signature& signature, Plan& plan) {
    Pass pass = chosen;
    if (const std::optional<Size>& own = signature.usage.launched_block;
        own && !pass.block && *own != default_block) {
        pass.block = flat_sides(*own);
        plan.findings.emplace_back(Rule::binding_guessed,
                                   fmt::format("the block is {}, as in the file's own launch, "
                                               "because the kernel has shared memory",
                                               to_string(*own)),
                                   "choose another with --block", signature.where);
    }
    LaunchShape& launch = plan.launch;
    launch.shared_bytes = pass.shared_bytes;
    if (signature.usage.spread != Spread::grid_2d && !pass.grid &&
        pass.block.value_or(Dim3{1, 1, 1}).y == 1) {
        plan_one_dimension(pass, signature, plan);
    } else {
        const bool flat =
            signature.usage.spread != Spread::grid_2d && pass.grid && pass.grid->y == 1;
        const Dim3 block = launch.block =
            pass.block.value_or(flat_sides(flat ? Size{256, 1} : default_block));
        const int texels_a_thread =
            std::max(pass.thread_bytes / plan.output.format->texel_bytes(), 1);
        const auto blocks = [](int threads, u32 side) {
            return static_cast<u32>(divide_up(threads, static_cast<int>(side)));
        };
        launch.grid = pass.grid.value_or(
            Dim3{blocks(divide_up(plan.output.size.width, texels_a_thread), block.x),
                 blocks(plan.output.size.height, block.y),
                 signature.usage.reads_z ? blocks(plan.output.depth, block.z) : 1});
    }

    const auto refuse = [&](std::string message, std::string hint, SettingFix fix) {
        plan.findings
            .emplace_back(Rule::launch_invalid, std::move(message), std::move(hint),
                          signature.where)
            .fix = std::move(fix);
    };
    if (std::optional<Finding> refusal = check_launch_shape(launch)) {
        refusal->where = signature.where;
        plan.findings.push_back(std::move(*refusal));
    } else if (launch.grid.volume() > most_checked_threads / launch.block.volume()) {
        refuse(fmt::format("a grid of {} is too large: it may have {} threads in all",
                           to_string(launch.grid), with_commas(most_checked_threads)),
               "choose a smaller --grid", {"Use the default grid", R"({"grid": null})"});
    }
    if (signature.usage.dynamic_shared && launch.shared_bytes == 0) {
        refuse("the kernel declares extern __shared__ memory, and the launch gives it none",
               "give its size with --shared BYTES, the third number in <<<...>>>",
               {"Give it 32 KiB", R"({"shared": 32768})"});
    }
}

}  // namespace texscope
