// What a kernel takes: its arguments and the __constant__ variables that it uses.
#pragma once

#include <map>
#include <set>

#include "compile/parse/annotation.h"
#include "core/finding.h"
#include "core/sampler/sampler.h"

namespace texscope {

/// The bytes of one argument, or of one variable in the module.
struct StorageSlot {
    std::string variable;  // its qualified name; empty for an argument
    std::vector<u8> initial;
};

/// One thing to bind or set. A struct gives one for each member, named `outer.inner`.
struct Parameter {
    enum class Kind { texture, surface, pointer, value, unsupported };

    std::string name;
    std::string type_name;
    Kind kind = Kind::unsupported;
    /// A value's type, or what a pointer points to if that is a scalar or vector.
    std::optional<TexelLayout> element;
    std::size_t count = 1;  // elements in a value that is an array
    bool is_bool = false;
    /// A pointer to scalars that the kernel steps through 3 or 4 at a time; `element` has that
    /// many.
    bool is_interleaved = false;
    bool is_const = false;
    bool is_constant_variable = false;
    bool has_initializer = false;
    std::size_t slot = 0;
    std::size_t offset = 0;
    Annotation annotation;
    SourceLine where;

    /// Without any `outer.`.
    std::string_view own_name() const { return std::string_view(name).substr(name.rfind('.') + 1); }
    std::size_t numbers() const { return element ? count * element->channels : 0; }
};

/// How a kernel that never reads a y index spreads its threads over the picture.
enum class Spread { grid_2d, thread_per_element, thread_per_row, thread_per_column, block_per_row };

/// What a file's host code sets in its texture descriptors, where that is not texscope's default.
struct HostSampler {
    bool linear = false;
    bool normalized = false;
    std::optional<Address> address;
};

/// What the kernel's code does, as far as its tokens tell.
struct Usage {
    bool follows_format = false;  // it includes texscope.cuh, and is built for one format

    bool has_shared_memory = false;
    bool dynamic_shared = false;
    bool counts_bytes = false;  // it casts to char* or divides by sizeof, as a pitch in bytes needs
    Spread spread = Spread::grid_2d;
    bool reads_z = false;  // of a thread's or a block's index
    /// Whether it has an access that is not 2D, such as tex3D or surf1Dwrite.
    bool reads_beyond_2d = false;
    bool writes_beyond_2d = false;
    /// The type of each fetch and surface access that states one, by the name that its handle has
    /// there.
    std::map<std::string, TexelLayout> fetch_types;
    std::map<std::string, TexelLayout> surface_types;
    /// Names that are given to surface writes, and to surface reads and fetches.
    std::set<std::string> written_handles;
    std::set<std::string> read_handles;
    std::set<std::string> fetched_handles;  // those of fetches alone
    /// Names that are assigned through, as in `name[i] = ...`.
    std::set<std::string> assigned_pointers;
    /// Names that are a factor of a product, and that stand beside `<` or `>=`.
    std::set<std::string> factors;
    std::set<std::string> bounds;
    /// Names that are divided by, alone or in a product.
    std::set<std::string> divisors;
    /// 3 or 4 for a name whose index is multiplied by that, as in `name[3 * i + 1]`.
    std::map<std::string, int> interleaving;
    /// The block of the file's own launch, if the kernel's shared arrays make it matter.
    std::optional<Size> launched_block;
    HostSampler host_sampler;
};

struct Signature {
    std::string entry;  // qualified, with any template arguments
    SourceLine where;
    std::size_t argument_count = 0;
    std::vector<StorageSlot> slots;  // the arguments in order, then the variables
    std::vector<Parameter> parameters;

    Usage usage;
};

}  // namespace texscope
