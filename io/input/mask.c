#include "io/input/mask.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/input/input_limits.h"
#include "io/input/raster.h"

Status raster_allocate(Raster *raster, int64_t width, int64_t height, const char *path, Error *error) {
    if (width < 1 || height < 1) return fail(error, STATUS_BAD_INPUT, "%s has no pixels", path);
    if (width > MAX_IMAGE_PIXELS / height)
        return fail(error, STATUS_BAD_INPUT,
                    "%s has %" PRId64 " x %" PRId64 " pixels, more than the limit of %d; scale it down", path,
                    width, height, MAX_IMAGE_PIXELS);
    raster->width = width;
    raster->height = height;
    raster->levels = calloc((size_t)(width * height), sizeof(float));
    return raster->levels ? STATUS_OK : fail_no_memory(error, path);
}

// Half the format's range. An image that lies wholly below that, such as labels or a 12-bit scan in a 16-bit
// file, is split halfway between its own extremes, as a viewer would show it.
static float threshold_of(const Raster *raster) {
    float lowest = INFINITY;
    float highest = -INFINITY;
    bool transparent = false;
    for (int64_t i = 0; i < raster->width * raster->height; i++) {
        float level = raster->levels[i];
        transparent |= isnan(level);
        if (level < lowest) lowest = level;
        if (level > highest) highest = level;
    }
    float half = raster->full > 0 ? raster->full / 2 : 0.5F;
    bool stretch = raster->full == 0 || (highest < half && !transparent);
    return stretch && lowest < highest ? lowest / 2 + highest / 2 : half;
}

static bool is_solid(const MaskRequest *request, const Raster *raster, float threshold, float level) {
    if (isnan(level)) return false;
    if (request->rule == SOLID_LABEL) return level == (float)request->label;
    bool dark = (level < threshold) != raster->inverted;
    return dark == (request->rule == SOLID_DARK);
}

static Status classify(const Raster *raster, const MaskRequest *request, Mask *mask, Error *error) {
    uint8_t *solid = malloc((size_t)(raster->width * raster->height));
    if (!solid) return fail_no_memory(error, request->path);
    *mask = (Mask){raster->width, raster->height, solid};
    float threshold = threshold_of(raster);
    for (int64_t y = 0; y < raster->height; y++) {
        const float *row = raster->levels + (raster->bottom_up ? y : raster->height - 1 - y) * raster->width;
        for (int64_t x = 0; x < raster->width; x++) *solid++ = is_solid(request, raster, threshold, row[x]);
    }
    return STATUS_OK;
}

static Status read_raster(Bytes bytes, const MaskRequest *request, Raster *raster, Error *error) {
    if (bytes_start_with(bytes, "\x89PNG", 4)) return raster_from_png(bytes, request, raster, error);
    if (bytes.size > 2 && bytes.data[0] == 'P' && bytes.data[1] >= '1' && bytes.data[1] <= '6' &&
        (isspace(bytes.data[2]) || bytes.data[2] == '#'))
        return raster_from_netpbm(bytes, request, raster, error);
    return raster_from_text(bytes, request, raster, error);
}

Status mask_parse(Bytes bytes, const MaskRequest *request, Mask *mask, Error *error) {
    Raster raster = {0};
    Status status = read_raster(bytes, request, &raster, error);
    if (status == STATUS_OK) status = classify(&raster, request, mask, error);
    free(raster.levels);
    return status;
}

typedef enum { CONTAINER_NONE, CONTAINER_TIFF, CONTAINER_HDF5 } Container;

// These two formats may hold much more than the mask, so their libraries read from the file itself.
static Container container_of(const char *path) {
    uint8_t data[8];
    Bytes head = {data, 0};
    FILE *file = fopen(path, "rb");
    if (file) {
        head.size = fread(data, 1, sizeof data, file);
        fclose(file);
    }
    if (bytes_start_with(head, "II*\0", 4) || bytes_start_with(head, "MM\0*", 4) ||
        bytes_start_with(head, "II+\0", 4) || bytes_start_with(head, "MM\0+", 4))
        return CONTAINER_TIFF;
    bool matlab = bytes_start_with(head, "MATLAB 7", 8);
    return matlab || bytes_start_with(head, "\x89HDF", 4) ? CONTAINER_HDF5 : CONTAINER_NONE;
}

Status mask_read(const MaskRequest *request, Mask *mask, Error *error) {
    Container container = container_of(request->path);
    if (container == CONTAINER_NONE) {
        Bytes bytes;
        TRY(bytes_read(request->path, MAX_IMAGE_FILE_MIB, &bytes, error));
        Status status = mask_parse(bytes, request, mask, error);
        free(bytes.data);
        return status;
    }
    Raster raster = {0};
    Status status = container == CONTAINER_TIFF ? raster_from_tiff(request, &raster, error)
                                                : raster_from_hdf5(request, &raster, error);
    if (status == STATUS_OK) status = classify(&raster, request, mask, error);
    free(raster.levels);
    return status;
}

Bytes mask_pack(const Mask *mask) {
    char header[64];
    size_t header_size =
        (size_t)snprintf(header, sizeof header, "P4\n%" PRId64 " %" PRId64 "\n", mask->width, mask->height);
    int64_t row_size = divide_up(mask->width, 8);
    Bytes bytes = {.size = header_size + (size_t)(row_size * mask->height)};
    bytes.data = calloc(bytes.size, 1);
    if (!bytes.data) return bytes;
    uint8_t *row = mempcpy(bytes.data, header, header_size);
    for (int64_t y = mask->height - 1; y >= 0; y--, row += row_size)
        for (int64_t x = 0; x < mask->width; x++)
            row[x / 8] |= mask->solid[y * mask->width + x] << (7 - x % 8);
    return bytes;
}

Status mask_unpack(Bytes bytes, Mask *mask, Error *error) {
    MaskRequest request = {.path = "the stored mask", .rule = SOLID_DARK};
    return mask_parse(bytes, &request, mask, error);
}
