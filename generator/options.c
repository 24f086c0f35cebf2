#include "generator/options.h"

#include "parser/spec_limits.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

void print_help() {
    fputs(
        "Usage: hycuda SPEC [OPTION]...\n"
        "Generate C and CUDA for the algorithm that SPEC describes.\n"
        "\n"
        "  -o, --output DIR   where the generated files go; made if missing (default: .)\n"
        "      --stubs DIR    where your files, the stubs and main, go (default: the same)\n"
        "      --no-stubs     write none of your files; only say which stubs are missing\n"
        "  -m, --main         also write a main that runs the algorithm on sample data\n"
        "  -r, --regenerate   write your files afresh, and keep numbered backups\n"
        "      --python       also write X.py, a module for NumPy, CuPy and PyTorch arrays\n"
        "      --class-name NAME\n"
        "                     use this name in place of the spec's %class-name\n"
        "  -q, --quiet        say nothing of stubs that are written or missing\n"
        "      --expect X     fail unless the files are named X.h, X.c and so on\n"
        "      --depfile T    write T.d, a rule by which T depends on the spec's headers\n"
        "      --check        report errors and warnings, and write nothing\n"
        "      --list-imports print STEM=PATH for each spec that SPEC imports, and write nothing\n"
        "      --explain      show the steps, transfers and memory of a call, and write nothing\n"
        "      --policy TEXT  with --explain: the policy, such as gpu,save=cpu\n"
        "      --set NAME=VALUE...\n"
        "                     with --explain: a size, or where an array lies (plain, pinned, gpu)\n"
        "      --dot          with --explain: write a graph for Graphviz\n"
        "      --plan         with --explain: print the operations of every plan\n"
        "  -h, --help         show this text\n"
        "      --version      show the version\n"
        "\n"
        "HyCuda's -f, --folder, --generate_main and --regenerate_implementations work too.\n"
        "Exit status: 0 on success, 1 for a bad spec or a failed read or write, 2 for bad usage.\n"
        "\n"
        "Example: hycuda heat.hycuda -o out -m && make -C out && out/heat\n",
        stdout);
}

/* getopt gives an argument that is no option as 1. */
enum {
    SPEC = 1,
    STUBS = 256,
    NO_STUBS,
    PYTHON,
    CLASS_NAME,
    EXPECT,
    DEPFILE,
    CHECK,
    LIST_IMPORTS,
    EXPLAIN,
    POLICY,
    SET,
    DOT,
    PLAN,
    VERSION
};

static const struct option long_options[] = {
    {"output", required_argument, nullptr, 'o'},
    {"folder", required_argument, nullptr, 'o'},
    {"stubs", required_argument, nullptr, STUBS},
    {"no-stubs", no_argument, nullptr, NO_STUBS},
    {"quiet", no_argument, nullptr, 'q'},
    {"main", no_argument, nullptr, 'm'},
    {"generate_main", no_argument, nullptr, 'm'},
    {"regenerate", no_argument, nullptr, 'r'},
    {"regenerate_implementations", no_argument, nullptr, 'r'},
    {"python", no_argument, nullptr, PYTHON},
    {"class-name", required_argument, nullptr, CLASS_NAME},
    {"expect", required_argument, nullptr, EXPECT},
    {"depfile", required_argument, nullptr, DEPFILE},
    {"check", no_argument, nullptr, CHECK},
    {"list-imports", no_argument, nullptr, LIST_IMPORTS},
    {"explain", no_argument, nullptr, EXPLAIN},
    {"policy", required_argument, nullptr, POLICY},
    {"set", required_argument, nullptr, SET},
    {"dot", no_argument, nullptr, DOT},
    {"plan", no_argument, nullptr, PLAN},
    {"help", no_argument, nullptr, 'h'},
    {"version", no_argument, nullptr, VERSION},
    {nullptr, 0, nullptr, 0},
};

/* `problem` is null where getopt has already named it. */
static bool refuse(const char *problem) {
    if (problem)
        fprintf(stderr, "hycuda: %s\n", problem);
    fputs("Usage: hycuda SPEC [OPTION]...; 'hycuda --help' lists the options.\n", stderr);
    return false;
}

static bool is_name(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length > 0 && length <= MAX_NAME_LENGTH && !text[length] &&
           !isdigit((unsigned char)*text);
}

static bool take_option(options *self, int code, const char *argument) {
    explain_request *explain = &self->explain;
    if (code == SPEC && explain->setting_count > 0 && self->spec && strchr(argument, '='))
        code = SET;
    switch (code) {
    case SPEC:
        if (self->spec)
            return refuse("give one spec at a time");
        self->spec = argument;
        return true;
    case 'o':
    case 'f':
        self->output = argument;
        return true;
    case STUBS:
        self->stubs = argument;
        return true;
    case 'q':
        self->quiet = true;
        return true;
    case DEPFILE:
        self->depfile = argument;
        return true;
    case NO_STUBS:
        self->no_stubs = true;
        return true;
    case 'm':
        self->main = true;
        return true;
    case 'r':
        self->regenerate = true;
        return true;
    case PYTHON:
        self->python = true;
        return true;
    case CLASS_NAME:
        self->class_name = argument;
        return is_name(argument) || refuse("a class name is at most 63 letters, digits and "
                                           "underscores, and begins with no digit");
    case EXPECT:
        self->expect = argument;
        return true;
    case CHECK:
        self->action = ACTION_CHECK;
        return true;
    case LIST_IMPORTS:
        self->action = ACTION_LIST_IMPORTS;
        return true;
    case DOT:
    case PLAN:
    case EXPLAIN:
        explain->dot |= code == DOT;
        explain->plan |= code == PLAN;
        self->action = ACTION_EXPLAIN;
        return true;
    case POLICY:
        explain->policy = argument;
        return true;
    case SET:
        explain->settings[explain->setting_count++] = argument;
        return true;
    default:
        return refuse(nullptr);
    }
}

bool parse_options(options *self, int argc, char **argv) {
    /* The settings take the places of arguments that have been read. */
    *self = (options){.output = ".", .explain.settings = (const char **)argv + 1};
    argv[0] = "hycuda"; /* for getopt's messages */
    for (int code; (code = getopt_long(argc, argv, "-o:f:mrqh", long_options, nullptr)) != -1;) {
        if (code == 'h' || code == VERSION) {
            self->action = code == 'h' ? ACTION_HELP : ACTION_VERSION;
            return true;
        }
        if (!take_option(self, code, optarg))
            return false;
    }
    for (; optind < argc; optind++)
        if (!take_option(self, SPEC, argv[optind]))
            return false;

    if (!self->spec)
        return refuse("no spec given");
    if (!*self->output || (self->stubs && !*self->stubs))
        return refuse("the name of a folder is empty");
    if (self->action != ACTION_EXPLAIN && (self->explain.policy || self->explain.setting_count))
        return refuse("--policy and --set go with --explain");
    if (self->no_stubs && (self->main || self->regenerate))
        return refuse("-m and -r write your files, which --no-stubs forbids");
    return true;
}
