#include "device/cpu/passes.h"

#include <omp.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace texscope::cpu {
namespace {

template <class T>
T* row_of(u64 address, u64 pitch, int y) {
    return address != 0 ? reinterpret_cast<T*>(address) + pitch * y : nullptr;
}

void add_hit(const CoverageScan& scan, const Clash& clash) {
    Hits& hits =
        reinterpret_cast<SiteRecord*>(scan.sites)[clash.site].hits[static_cast<int>(clash.check)];
#pragma omp critical
    {
        ++hits.count;
        if (~clash.occurrence.thread > hits.best_rank) hits.first = clash.occurrence;
        hits.best_rank = std::max(hits.best_rank, ~clash.occurrence.thread);
    }
}

template <class Stamp>
int count_written(const Stamp* row, int width) {
    int written = 0;
#pragma omp simd reduction(+ : written)
    for (int x = 0; x < (row != nullptr ? width : 0); ++x) written += row[x] != 0 ? 1 : 0;
    return written;
}

void scan_row(const CoverageScan& scan, int y, Coverage& coverage) {
    const WatchedTexture& watched = scan.watched;
    const int width = watched.width;
    const bool has_writers = *reinterpret_cast<const u32*>(watched.has_writers) != 0;
    u32* const own = row_of<u32>(watched.fast_path.own_writes, watched.fast_path.own_pitch, y);
    u64* const others = row_of<u64>(has_writers ? watched.writers : 0, width, y);
    u8* const marks = row_of<u8>(watched.marks, width, y);
    const int own_count = count_written(own, width);
    const int other_count = count_written(others, width);
    const bool is_plain = std::min(own_count, other_count) == 0 && own_count + other_count == width;
    if (is_plain) coverage.merge({0, ~u64{0}, 0, y, width - 1, y});
    for (int x = 0; x < width && !is_plain; ++x) {
        const bool by_own = own_count > 0 && own[x] != 0;
        const bool by_other = other_count > 0 && others[x] != 0;
        coverage.add(x, y, width, by_own || by_other);
        if (!by_own && !by_other) marks[x] |= mark_unwritten;
        Clash clash{};
        if (!by_own || !by_other || !find_clash(scan, x, y, own[x], others[x], clash)) continue;
        if (clash.check == Check::conflict) marks[x] |= mark_conflict;
        add_hit(scan, clash);
    }
    if (own_count > 0) std::fill_n(own, width, 0);
    if (other_count > 0) std::fill_n(others, width, 0);
}

}  // namespace

void scan_coverage(const CoverageScan& scan) {
#pragma omp parallel if (i64{scan.watched.width} * scan.watched.height > 1 << 20)
    {
        Coverage mine;
#pragma omp for nowait
        for (int y = 0; y < scan.watched.height; ++y) scan_row(scan, y, mine);
#pragma omp critical
        reinterpret_cast<Coverage*>(scan.coverage)->merge(mine);
    }
}

double copy_rate() {
    static const double rate = [] {
        constexpr std::size_t piece = 1 << 20;
        constexpr std::size_t pieces = 48;
        std::vector<u8> memory(2 * piece * pieces, 1);
        double quickest = 1e9;
        for (int attempt = 0; attempt < 3; ++attempt) {
            const double start = omp_get_wtime();
#pragma omp parallel for
            for (std::size_t i = 0; i < pieces; ++i)
                std::memcpy(&memory[(pieces + i) * piece], &memory[i * piece], piece);
            quickest = std::min(quickest, omp_get_wtime() - start);
        }
        return static_cast<double>(memory.size()) / quickest;
    }();
    return rate;
}

}  // namespace texscope::cpu
