/* The benchmark: hycuda beside its peers, in one run, with every answer checked. */
#include "examples/common/example.h"
#include "gpu.h"
#include "groups.h"
#include "measure.h"
#include "report.h"

#include <getopt.h>
#include <omp.h>

const gpu_calls *gpu;

static const struct group {
    const char *name, *about;
    void (*measure)(void);
} groups[] = {
    {"limits", "the link, memcpy and a launch; part of any run with a whole group", measure_limits},
    {"targets", "the four workloads beside every peer (the default)", measure_targets},
    {"features", "accuracy, overlap, cg, and a cap on GPU memory", measure_features},
    {"auto", "untuned auto against the better device", measure_auto},
    {"sizes", "sizes from 2^6 to 2^29, odd and unaligned ones too", measure_sizes},
    {"shapes", "types, buffers, rows, pages, policies, threads and memory held", measure_shapes},
    {"cold", "creation, first calls, idleness and changing sizes", measure_cold},
    {"examples", "heat, kmeans, edges, matmul and coincident", measure_examples},
    {"generator", "generating and compiling", measure_generator},
    {"busy", "with other programs on some cores; it leaves the team small, so put it last",
     measure_busy},
    {nullptr, nullptr, nullptr}};

[[noreturn]] static void usage(int status) {
    FILE *to = status ? stderr : stdout;
    fputs("usage: bench [OPTION]... [GROUP[:FILTER]]...\n"
          "FILTER is part of a row's name and may hold * and ?, as in targets:stream/2^20.\n"
          "  --list        name the rows, and run nothing\n"
          "  --tsv FILE    also write the results there\n"
          "  --seconds S   of timed calls for each contender in a row (0.1)\n"
          "  --largest K   leave out rows of more than 2^K items\n"
          "GROUP is all, or one of:\n",
          to);
    for (const struct group *group = groups; group->name; group++)
        fprintf(to, "  %-13s %s\n", group->name, group->about);
    exit(status);
}

static double number(const char *text, double most) {
    char *rest;
    double value = strtod(text, &rest);
    if (*rest || !(value > 0 && value <= most))
        usage(2);
    return value;
}

/* Returns the TSV file's path. */
static const char *read_options(int argc, char **argv) {
    static const struct option options[] = {
        {"list", no_argument, nullptr, 'l'},          {"tsv", required_argument, nullptr, 't'},
        {"seconds", required_argument, nullptr, 's'}, {"largest", required_argument, nullptr, 'n'},
        {"help", no_argument, nullptr, 'h'},          {nullptr, 0, nullptr, 0}};
    const char *tsv_path = nullptr;
    wanted.largest = SIZE_MAX;
    for (int option; (option = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
        if (option == 'l')
            wanted.list_only = true;
        else if (option == 't')
            tsv_path = optarg;
        else if (option == 's')
            patience = number(optarg, 3600);
        else if (option == 'n')
            wanted.largest = (size_t)1 << (int)number(optarg, 63);
        else
            usage(option == 'h' ? 0 : 2);
    }
    return tsv_path;
}

static const char *describe_machine() {
    static char text[512];
    const gpu_calls *built = WITH_CUDA(cuda_calls);
    const char *card = built && !simulated() ? built->name() : nullptr;
    gpu = card ? built : nullptr;
    if (simulated())
        return "The simulated device: answers are checked, and nothing is timed.";
#ifdef WITH_CUDASTF
    const char *absent = "";
#else
    const char *absent = "; CUDASTF is left out (build with CCCL=its/include/folder)";
#endif
    snprintf(text, sizeof text, "hycuda %s, %s, %d CPU threads%s", HYC_VERSION,
             card ? card : "no GPU", omp_get_max_threads(), card ? absent : "");
    return text;
}

static bool asks_for(const char *request, const struct group *group) {
    size_t length = strcspn(request, ":");
    const char *name = strncmp(request, "all", 3) == 0 ? "all" : group->name;
    return strlen(name) == length && strncmp(request, name, length) == 0;
}

static void run_group(const struct group *group, const char *request) {
    const char *colon = strchr(request, ':');
    wanted.group = group->name;
    wanted.filter = colon ? colon + 1 : "";
    group->measure();
}

int main(int argc, char **argv) {
    const char *tsv_path = read_options(argc, argv);
    char *fallback[] = {"targets", nullptr}, **requests = optind < argc ? argv + optind : fallback;
    bool whole = false;
    for (char **request = requests; *request; request++) {
        const struct group *group = groups;
        while (group->name && !asks_for(*request, group))
            group++;
        if (!group->name)
            usage(2);
        whole |= !strchr(*request, ':');
    }

    begin_report(describe_machine(), tsv_path);
    if (whole)
        run_group(groups, "");
    for (char **request = requests; *request; request++)
        for (const struct group *group = groups + whole; group->name; group++)
            if (asks_for(*request, group))
                run_group(group, *request);
    return end_report();
}
