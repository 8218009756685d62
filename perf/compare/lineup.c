#include "perf/compare/lineup.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/names.h"

// The options that leave a case's physics alone.
static const char *const computing_options[] = {"backend", "layout",    "pattern", "depth",
                                                "tile",    "precision", "isa",     "threads",
                                                "ranks",   "overlap",   "wrap",    NULL};

static const char *option_of(const char *key) {
    return strncasecmp(key, "run.", strlen("run.")) == 0 ? key + strlen("run.") : key;
}

static char *trimmed(char *text) {
    while (isspace((unsigned char)*text)) text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);) *--end = '\0';
    return text;
}

static Status check_key(const Lineup *lineup, const char *key, Error *error) {
    if (lineup_varies(lineup, option_of(key)))
        return fail(error, STATUS_BAD_INPUT, "--vary %s is given twice: list all its values in one", key);
    if (strchr(key, '.') || (case_has_option(key) && strcmp(key, "set") != 0)) return STATUS_OK;
    const char *nearest = names_nearest(computing_options, key);
    if (nearest) return fail(error, STATUS_BAD_INPUT, "--vary %s: did you mean %s?", key, nearest);
    return fail(error, STATUS_BAD_INPUT,
                "--vary %s: name an option such as layout or size, or a key such as fluid.collision", key);
}

static Status split_axis(const Lineup *lineup, const char *text, Axis *axis, Error *error) {
    char *rest = strchr(axis->key, '=');
    if (!rest || rest == axis->key)
        return fail(error, STATUS_BAD_INPUT, "--vary %s: write KEY=A,B, such as layout=aos,soa", text);
    *rest++ = '\0';
    TRY(check_key(lineup, trimmed(axis->key), error));
    while (rest) {
        const char *value = trimmed(strsep(&rest, ","));
        if (!*value) return fail(error, STATUS_BAD_INPUT, "--vary %s: a value is missing", text);
        axis->values[axis->value_count++] = value;
    }
    return STATUS_OK;
}

Status lineup_add_axis(Lineup *lineup, const char *text, Error *error) {
    if (lineup->axis_count == MAX_AXES)
        return fail(error, STATUS_BAD_INPUT, "--vary can be given at most %d times", MAX_AXES);
    Axis axis = {.key = strdup(text + strspn(text, " \t")),
                 .values = calloc(strlen(text) + 1, sizeof *axis.values)};
    Status status =
        axis.key && axis.values ? split_axis(lineup, text, &axis, error) : fail_no_memory(error, "--vary");
    lineup->axes[lineup->axis_count++] = axis;
    return status;
}

// Reads the case with the fixed overrides and then some varied ones.
typedef struct {
    const char *path;
    Override *overrides; // with room for one more for each axis
    int fixed_count;
} Reader;

static Status read_case(const Reader *reader, int varied_count, Case *setup, Error *error) {
    Overrides overrides = {reader->overrides, reader->fixed_count + varied_count};
    Status status = case_read(reader->path, overrides, setup, NULL, error);
    if (status != STATUS_OK) *setup = (Case){0};
    return status;
}

static void read_setting(const Lineup *lineup, const Reader *reader, int index) {
    Setting *setting = &lineup->settings[index];
    for (int i = lineup->axis_count - 1; i >= 0; i--) {
        const Axis *axis = &lineup->axes[i];
        setting->values[i] = axis->values[index % axis->value_count];
        reader->overrides[reader->fixed_count + i] =
            (Override){axis->key, setting->values[i], .varied = true};
        index /= axis->value_count;
    }
    setting->refusal.status = read_case(reader, lineup->axis_count, &setting->setup, &setting->refusal);
}

static Status check_value(const Lineup *lineup, const Reader *reader, int axis, const char *value,
                          Error *error) {
    for (const Setting *setting = lineup->settings; setting < lineup->settings + lineup->count; setting++)
        if (setting->values[axis] == value && setting_runs(setting)) return STATUS_OK;
    reader->overrides[reader->fixed_count] = (Override){lineup->axes[axis].key, value, .varied = true};
    Case alone;
    TRY(read_case(reader, 1, &alone, error));
    case_free(&alone);
    return STATUS_OK;
}

static Status read_settings(Lineup *lineup, const Reader *reader, int count, Error *error) {
    for (; lineup->count < count; lineup->count++) read_setting(lineup, reader, lineup->count);
    for (int axis = 0; axis < lineup->axis_count; axis++)
        for (int i = 0; i < lineup->axes[axis].value_count; i++)
            TRY(check_value(lineup, reader, axis, lineup->axes[axis].values[i], error));
    return STATUS_OK;
}

Status lineup_add_settings(Lineup *lineup, const char *case_path, Overrides fixed, Error *error) {
    int64_t count = 1;
    for (int i = 0; i < lineup->axis_count && count <= MAX_SETTINGS; i++)
        count *= lineup->axes[i].value_count;
    if (count > MAX_SETTINGS)
        return fail(error, STATUS_BAD_INPUT, "--vary makes more than %d combinations: split the experiment",
                    MAX_SETTINGS);

    lineup->settings = calloc((size_t)count, sizeof *lineup->settings);
    if (!lineup->settings) return fail_no_memory(error, "the settings");
    Reader reader = {case_path, calloc((size_t)fixed.count + MAX_AXES, sizeof(Override)), fixed.count};
    if (!reader.overrides) return fail_no_memory(error, "the settings");
    for (int i = 0; i < fixed.count; i++) reader.overrides[i] = fixed.items[i];
    Status status = read_settings(lineup, &reader, (int)count, error);
    free(reader.overrides);
    return status;
}

void lineup_free(Lineup *lineup) {
    for (int i = 0; i < lineup->count; i++) case_free(&lineup->settings[i].setup);
    for (int i = 0; i < lineup->axis_count; i++) {
        free(lineup->axes[i].key);
        free((void *)lineup->axes[i].values);
    }
    free(lineup->settings);
    *lineup = (Lineup){0};
}

bool lineup_varies(const Lineup *lineup, const char *option) {
    for (int i = 0; i < lineup->axis_count; i++)
        if (strcasecmp(option_of(lineup->axes[i].key), option) == 0) return true;
    return false;
}

bool lineup_must_agree(const Lineup *lineup, const Setting *a, const Setting *b) {
    for (int i = 0; i < lineup->axis_count; i++) {
        bool changes_physics = names_find(computing_options, option_of(lineup->axes[i].key)) < 0;
        if (changes_physics && strcmp(a->values[i], b->values[i]) != 0) return false;
    }
    return a->setup.variant.precision == b->setup.variant.precision;
}

const Setting *lineup_first_timed(const Lineup *lineup) {
    for (const Setting *setting = lineup->settings; setting < lineup->settings + lineup->count; setting++)
        if (setting_is_timed(setting)) return setting;
    return NULL;
}

Phrase lineup_label(const Lineup *lineup, const Setting *setting) {
    Phrase label = {""};
    for (int i = 0; i < lineup->axis_count; i++)
        label = phrase_of("%s%s%s=%s", label.text, i > 0 ? " " : "", lineup->axes[i].key, setting->values[i]);
    return label;
}
