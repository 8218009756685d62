#include "tests/support/walk.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_DEPTHS = 16, MOST_THREADS = 3 };

VariantText variant_text(Variant variant) {
    VariantText text;
    snprintf(text.words, sizeof text.words,
             "%s %s %s %s isa=%s depth=%d tile=%d threads=%d ranks=%dx%d overlap=%s wrap=%s",
             backend_names[variant.backend], layout_names[variant.layout], pattern_names[variant.pattern],
             precision_names[variant.precision], isa_names[variant.isa], variant.depth, variant.tile,
             variant.threads, variant.ranks_x, variant.ranks_y, overlap_names[variant.overlap],
             wrap_names[variant.wrap]);
    return text;
}

static bool has_all_words(const char *text, const char *words) {
    char word[32];
    for (int length = 0; sscanf(words, "%31s%n", word, &length) == 1; words += length)
        if (!strstr(text, word)) return false;
    return true;
}

Variants walk_variants(const World *world) {
    const char *words = getenv("NINEFOLD_TEST_VARIANTS");
    Variants variants = {0};
    int listed = plan_list_variants(world, variants.all);
    for (int i = 0; i < listed; i++)
        if (!words || has_all_words(variant_text(variants.all[i]).words, words))
            variants.all[variants.count++] = variants.all[i];
    if (variants.count > 0) return variants;
    fprintf(stderr, "no variant on this machine matches NINEFOLD_TEST_VARIANTS\n");
    abort();
}

bool walk_includes_case(const Case *setup) {
    const char *name = getenv("NINEFOLD_TEST_CASE");
    return !name || strcmp(name, setup->name) == 0;
}

bool walk_is_light(void) {
    return getenv("NINEFOLD_TEST_LIGHT") != NULL;
}

Random walk_random(uint64_t stream) {
    const char *seed = getenv("NINEFOLD_TEST_SEED");
    return (Random){mix64(stream) + (seed ? mix64(strtoull(seed, NULL, 10)) : 0)};
}

Variant reference_variant(Precision precision) {
    return (Variant){.backend = BACKEND_OPENMP,
                     .layout = LAYOUT_SOA,
                     .pattern = PATTERN_PULL,
                     .precision = precision,
                     .threads = 1,
                     .overlap = OVERLAP_OFF};
}

static bool grid_fits(const Case *setup, int ranks, int ranks_x) {
    return ranks % ranks_x == 0 && ranks_x <= setup->nx && ranks / ranks_x <= setup->ny;
}

bool case_fits_world(const Case *setup, const World *world) {
    return setup->nx * setup->ny >= world->size;
}

static int pick(Random *random, int first, int last) {
    return first + (int)random_below(random, last - first + 1);
}

int deepest_depth(Variant variant) {
    return variant.backend == BACKEND_CUDA ? USUAL_DEPTHS : MAX_DEPTH;
}

// On the GPU the width of the tile chooses the kernel. Zero leaves the choice to the plan.
static int random_gpu_tile(Variant variant, Random *random) {
    const int small_grid_tile = 32;
    const int marching_tile = variant.precision == PRECISION_FP32 ? 128 : 64;
    const int tiles[] = {0, marching_tile,
                         2 * variant.depth < small_grid_tile ? small_grid_tile : marching_tile};
    return tiles[random_below(random, COUNT_OF(tiles))];
}

static int random_cpu_tile(Variant variant, Random *random) {
    const int unit = 16;
    int narrowest = (int)round_up(2 * variant.depth + unit, unit);
    const int tiles[] = {0, narrowest, narrowest + unit * pick(random, 1, 3),
                         narrowest + unit * pick(random, 4, 20)};
    return tiles[random_below(random, COUNT_OF(tiles))];
}

Variant with_depth(Variant variant, int depth, Random *random) {
    variant.depth = depth;
    variant.tile =
        variant.backend == BACKEND_CUDA ? random_gpu_tile(variant, random) : random_cpu_tile(variant, random);
    return variant;
}

Variant with_random_settings(Variant variant, const Case *setup, const World *world, Random *random) {
    variant.threads = variant.backend == BACKEND_CUDA ? 1 : pick(random, 1, MOST_THREADS);
    // Zero leaves the grid to the plan, which can also deal with more ranks than fit along any side.
    do variant.ranks_x = pick(random, 0, world->size);
    while (variant.ranks_x > 0 && !grid_fits(setup, world->size, variant.ranks_x));
    variant.ranks_y = variant.ranks_x > 0 ? world->size / variant.ranks_x : 0;
    variant.overlap = (Overlap)pick(random, OVERLAP_ON, OVERLAP_OFF);
    variant.wrap = (Wrap)pick(random, WRAP_COPY, WRAP_MPI);
    return variant.pattern == PATTERN_BLOCKED ? with_depth(variant, pick(random, 1, USUAL_DEPTHS), random)
                                              : variant;
}
