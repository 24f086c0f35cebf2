/* P_tune: profile, search, remember the winner, and make the real call. */
#include "tools/auto.h"
#include "tools/guard.h"
#include "tools/tuner.h"
#include "tools/tuning_file.h"

#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_SECONDS 10.0

static hyc_status print_table(hyc_tuner *t, FILE *file) {
    HYC_GUARD_ARENA(&t->arena, &t->escape);
    hyc_print_tuning(file, t);
    if (fflush(file) != 0)
        return hyc_error(HYC_ERROR_FILE, "tune: the table cannot be written");
    return HYC_OK;
}

/* A file that cannot be used is refused before any time is spent. */
static hyc_status check_file(const hyc_instance *self, const char *path) {
    hyc_choices choices = {.self = self};
    hyc_status status = hyc_read_tuning_file(&choices, path);
    hyc_arena_free(&choices.arena);
    return status;
}

static hyc_status tune(hyc_tuner *t, const hyc_tune_options *options) {
    hyc_instance *self = t->self;
    const char *path = options->file ? options->file : getenv("HYCUDA_TUNING");
    bool has_file = path && *path;
    hyc_choices *choices;
    if (has_file)
        HYC_PASS(check_file(self, path));
    HYC_PASS(hyc_tuned_choices(self, &choices));
    /* The trials need the room, and `auto` has to choose again. */
    hyc_drop_plans(self);
    hyc_free_pool(self);
    hyc_leave_gpu(self);
    hyc_status status = hyc_profile(t);
    if (status == HYC_OK)
        status = hyc_search(t);
    hyc_show_progress(t, NULL, NULL);
    HYC_PASS(status);
    HYC_PASS(hyc_add_choice(choices, t->best.sides));
    if (options->table)
        HYC_PASS(print_table(t, options->table));
    return has_file ? hyc_update_tuning_file(self, path, t->best.sides) : HYC_OK;
}

hyc_status hyc_tune(hyc_instance *self, const void *in, const void *out,
                    const hyc_tune_options *options) {
    static const hyc_tune_options defaults;
    HYC_REQUIRE_INSTANCE(self);
    hyc_forget_cancel(self);
    options = options ? options : &defaults;
    if (!(options->seconds >= 0))
        return hyc_error(HYC_ERROR_ARGUMENT,
                         "tune: the budget is %g seconds; it cannot be negative", options->seconds);
    hyc_tuner t = {.self = self,
                   .budget = options->seconds > 0 ? options->seconds : DEFAULT_SECONDS,
                   .shows_progress = isatty(STDERR_FILENO)};
    hyc_status status = hyc_bind(self, in, out);
    if (status == HYC_OK)
        status = tune(&t, options);
    hyc_arena_free(&t.arena);
    hyc_leave_gpu(self);
    return status == HYC_OK ? hyc_run_and_learn(self, in, out) : status;
}
