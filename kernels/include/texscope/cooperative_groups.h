// Stands in for the thread-block part of cooperative groups, so that a compiler need not read the
// toolkit's large header, or have it.
#pragma once

namespace cooperative_groups {

class thread_group {
  public:
    __device__ explicit thread_group(unsigned tile) : tile_(tile) {}

    __device__ unsigned size() const {
        return tile_ != 0 ? tile_ : blockDim.x * blockDim.y * blockDim.z;
    }
    __device__ unsigned num_threads() const { return size(); }
    __device__ unsigned thread_rank() const {
        return tile_ != 0 ? rank_in_block() % tile_ : rank_in_block();
    }
    __device__ void sync() const {
        if (tile_ == 0) {
            __syncthreads();
        } else {
            __syncwarp(lanes());
        }
    }

  protected:
    __device__ static unsigned rank_in_block() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    __device__ unsigned first_lane() const { return rank_in_block() % 32 / tile_ * tile_; }
    __device__ unsigned lanes() const { return ~0U >> (32 - tile_) << first_lane(); }

  private:
    unsigned tile_;  // 0 for the whole block
};

class thread_block : public thread_group {
  public:
    __device__ thread_block() : thread_group(0) {}
    __device__ static dim3 group_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
    __device__ static dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
    __device__ static dim3 dim_threads() { return {blockDim.x, blockDim.y, blockDim.z}; }
    __device__ static dim3 group_dim() { return dim_threads(); }
};

template <unsigned Size, class Parent = void>
class thread_block_tile : public thread_group {
    static_assert(Size <= 32 && (Size & (Size - 1)) == 0,
                  "cooperative_groups tiles here hold up to one warp");

  public:
    __device__ explicit thread_block_tile(const thread_group& parent)
        : thread_group(Size),
          rank_in_parent_(parent.thread_rank() / Size),
          tiles_in_parent_((parent.size() + Size - 1) / Size) {}
    template <class Other>
    __device__ thread_block_tile(const thread_block_tile<Size, Other>& other)
        : thread_group(Size),
          rank_in_parent_(other.meta_group_rank()),
          tiles_in_parent_(other.meta_group_size()) {}

    __device__ static constexpr unsigned size() { return Size; }
    __device__ static constexpr unsigned num_threads() { return Size; }
    __device__ unsigned meta_group_rank() const { return rank_in_parent_; }
    __device__ unsigned meta_group_size() const { return tiles_in_parent_; }

    template <class T>
    __device__ T shfl(T value, int rank) const {
        return shuffle(value, rank);
    }
    template <class T>
    __device__ T shfl_up(T value, unsigned by) const {
        return shuffle(value, thread_rank() >= by ? thread_rank() - by : thread_rank());
    }
    template <class T>
    __device__ T shfl_down(T value, unsigned by) const {
        return shuffle(value, thread_rank() + by < Size ? thread_rank() + by : thread_rank());
    }
    template <class T>
    __device__ T shfl_xor(T value, unsigned bits) const {
        return shuffle(value, thread_rank() ^ bits);
    }
    __device__ unsigned ballot(int holds) const {
        return (__ballot_sync(lanes(), holds) & lanes()) >> first_lane();
    }
    __device__ int any(int holds) const { return __any_sync(lanes(), holds); }
    __device__ int all(int holds) const { return __all_sync(lanes(), holds); }

  private:
    template <class T>
    __device__ T shuffle(T value, unsigned rank) const {
        unsigned words[(sizeof(T) + 3) / 4] = {};
        memcpy(words, &value, sizeof(T));
        for (unsigned& word : words) word = __shfl_sync(lanes(), word, rank, Size);
        memcpy(&value, words, sizeof(T));
        return value;
    }

    unsigned rank_in_parent_, tiles_in_parent_;
};

/// Without sync(), which needs a cooperative launch.
struct grid_group {
    __device__ static unsigned long long num_blocks() {
        return 1ULL * gridDim.x * gridDim.y * gridDim.z;
    }
    __device__ static unsigned long long block_rank() {
        return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    __device__ static unsigned long long size() { return num_blocks() * thread_block().size(); }
    __device__ static unsigned long long num_threads() { return size(); }
    __device__ static unsigned long long thread_rank() {
        return block_rank() * thread_block().size() + thread_block().thread_rank();
    }
};

__device__ inline thread_block this_thread_block() { return {}; }
__device__ inline grid_group this_grid() { return {}; }
__device__ inline void sync(const thread_group& group) { group.sync(); }
__device__ inline thread_group tiled_partition(const thread_group&, unsigned size) {
    return thread_group(size);
}
template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
    return thread_block_tile<Size, Parent>(parent);
}

#define TEXSCOPE_GROUP_OPERATOR(name, result)                                      \
    template <class T>                                                             \
    struct name {                                                                  \
        __device__ T operator()(const T& a, const T& b) const { return (result); } \
    };
TEXSCOPE_GROUP_OPERATOR(plus, a + b)
TEXSCOPE_GROUP_OPERATOR(less, b < a ? b : a)
TEXSCOPE_GROUP_OPERATOR(greater, a < b ? b : a)
TEXSCOPE_GROUP_OPERATOR(bit_and, a& b)
TEXSCOPE_GROUP_OPERATOR(bit_or, a | b)
TEXSCOPE_GROUP_OPERATOR(bit_xor, a ^ b)
#undef TEXSCOPE_GROUP_OPERATOR

template <unsigned Size, class Parent, class T, class Operator>
__device__ T reduce(const thread_block_tile<Size, Parent>& tile, T value, Operator combine) {
    for (unsigned bits = Size / 2; bits > 0; bits /= 2)
        value = combine(value, tile.shfl_xor(value, bits));
    return value;
}

template <unsigned Size, class Parent, class T, class Operator = plus<T>>
__device__ T inclusive_scan(const thread_block_tile<Size, Parent>& tile, T value,
                            Operator combine = {}) {
    for (unsigned by = 1; by < Size; by *= 2) {
        const T earlier = tile.shfl_up(value, by);
        if (tile.thread_rank() >= by) value = combine(earlier, value);
    }
    return value;
}

template <unsigned Size, class Parent, class T, class Operator = plus<T>>
__device__ T exclusive_scan(const thread_block_tile<Size, Parent>& tile, T value,
                            Operator combine = {}) {
    const T earlier = tile.shfl_up(inclusive_scan(tile, value, combine), 1);
    return tile.thread_rank() == 0 ? T{} : earlier;
}

}  // namespace cooperative_groups
