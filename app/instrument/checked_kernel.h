// A kernel with checks inserted, and all that a launch of it needs to know.
#pragma once

#include <functional>
#include <set>

#include "instrument/analysis/affine.h"
#include "instrument/analysis/origins.h"
#include "instrument/records.h"
#include "model/site.h"

namespace texscope::instrument {

enum class SiteRole { global, shared, bounded_variable, fetch, surface, barrier, loop, fault };

struct KernelSite : Site {
    SiteRole role = SiteRole::global;
    SiteTraits traits;
    /// Of the address or the handle.
    Origin origin;
    /// The address, or a surface's coordinates. Empty unless they follow from the thread's position
    /// and the arguments alone.
    std::vector<ExpressionId> position;
    /// For a barrier: the sites that can run after it.
    std::set<u32> followers;
    bool follows_early_return = false;
    /// No line of the user's leads to it.
    bool is_library = false;

    /// Where it is, while the passes run.
    std::size_t function_index = 0;
    std::size_t statement = 0;

    bool is_access() const { return role <= SiteRole::surface; }
    bool writes() const {
        return kind == AccessKind::write || kind == AccessKind::store || kind == AccessKind::atomic;
    }
};

/// What the kernel's code does beside its sites.
struct KernelTraits {
    bool has_lines = false;
    /// All its accesses are those of CUB, Thrust or the like, whose races are their own business.
    bool is_library = false;
    bool has_barriers = false;
    bool has_warp_operations = false;
    /// It orders threads by fences or by barriers of its own, which the stamps do not follow.
    bool has_own_ordering = false;
    bool has_partial_barriers = false;
    /// Its result may depend on a warp staying together, as in code from before Volta.
    bool relies_on_convergence = false;
    /// It makes generic addresses that lie in no mapping of the process.
    bool has_unusual_addresses = false;
    bool has_shared_sites = false;
    /// The opcodes that touch memory and are passed through unchecked.
    std::set<std::string> unknown_accesses;
    bool has_unknown_writes = false;
    std::optional<SourceLine> recursive_call;

    bool needs_block_records() const { return has_barriers || has_shared_sites; }
};

struct CheckedKernel {
    std::string name;
    std::string ptx;
    KernelTraits traits;
    /// Writes come first, so that their numbers take few bits in a stamp.
    std::vector<KernelSite> sites;
    std::vector<Root> roots;
    Expressions expressions;
    /// The size of each parameter.
    std::vector<u64> parameter_bytes;
    /// Constants that must be copied from the original module before each launch.
    std::vector<std::string> copied_constants;
};

struct InstrumentOptions {
    /// If this is set, the kernel is to run beside its original module and to share the variables
    /// for which it says yes. Otherwise the new module stands alone, and keeps them all.
    std::function<bool(const std::string& variable)> original_has;
    /// Whether accesses can pass inline in memory whose rows end in padding.
    bool has_padded_memory = false;
    bool records_history = false;
    /// Whether the module declares the bodies that it calls, as a GPU's linker needs.
    bool declares_bodies = true;
};

/// Throws PtxError if checks could change the result.
CheckedKernel instrument_kernel(const ptx::Module& whole, const std::string& name,
                                const InstrumentOptions& options);

/// Fuses the multiplications and additions that ptxas would, for a device that fuses none itself.
ptx::Module with_explicit_fma(ptx::Module module);

/// The PTX of a file in runtime/. A checked kernel is linked with runtime.ptx, which is assembled
/// apart and with few registers: in one module, ptxas would give the rare calls the kernel's own.
/// Throws PtxError if this build had no CUDA Toolkit to compile it.
std::string runtime_ptx(std::string_view file = "runtime.ptx");
constexpr int runtime_registers = 40;
/// With this many, a block of any size can be launched.
constexpr int kernel_registers = 64;

}  // namespace texscope::instrument
