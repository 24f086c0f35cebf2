/* The command line, the table and the means. */
#include "race.hpp"

#include <hycuda/devices.h>

#include <algorithm>
#include <cmath>
#include <omp.h>

namespace programs {
namespace {

using Words = std::vector<std::string>;

const Words SIZES = {"small", "large"}, PLACE_NAMES = {"gpu", "malloc", "cpu", "auto"};

struct Options {
    Words programs, sizes, places;
    const char *tsv = nullptr;
};

/* The ratios of one place, from one language. */
struct Mean {
    double logs = 0, least = INFINITY;
    int count = 0;

    void add(double ratio) {
        logs += std::log(ratio);
        least = std::min(least, ratio);
        count++;
    }
};

struct Table {
    FILE *tsv = nullptr;
    Mean from_c[PLACES], from_python[PLACES];
    int wrong = 0;
};

bool has(const Words &words, const std::string &word) {
    return std::ranges::find(words, word) != words.end();
}

bool wants(const Words &chosen, const std::string &word) {
    return chosen.empty() || has(chosen, word);
}

bool parse(Options &options, int argc, char **argv) {
    for (int k = 1; k < argc; k++) {
        const std::string word = argv[k];
        if (word == "--tsv" && k + 1 < argc)
            options.tsv = argv[++k];
        else if (has(SIZES, word))
            options.sizes.push_back(word);
        else if (word != "auto" && has(PLACE_NAMES, word))
            options.places.push_back(word);
        else if (std::ranges::find(all_programs, word, &Program::name) != all_programs.end())
            options.programs.push_back(word);
        else
            return false;
    }
    return true;
}

void print_usage(const char *command) {
    printf("usage: %s [--tsv FILE] [small] [large] [gpu] [malloc] [cpu] [PROGRAM...]\n"
           "Where no size, place or program is named, all run. With malloc and cpu, the policy\n"
           "auto is timed too. The programs are:\n",
           command);
    for (const Program &program : all_programs)
        printf("  %s\n", program.name);
}

/* Leaves out the places that need a GPU, if there is none. */
std::vector<Place> choose_places(const Options &options, std::string &machine) {
    hyc_gpu_info gpu;
    const bool has_gpu = hyc_gpu_query(0, &gpu) == HYC_OK;
    machine = std::string(has_gpu ? gpu.name : "no GPU") + ", " +
              std::to_string(omp_get_max_threads()) + " CPU threads";
    std::vector<Place> places;
    for (const Place place : {GPU, MALLOC, CPU})
        if (wants(options.places, PLACE_NAMES[place]) && (has_gpu || place == CPU))
            places.push_back(place);
    if (has_gpu && wants(options.places, "malloc") && wants(options.places, "cpu"))
        places.push_back(AUTO);
    return places;
}

void print_heading(const Table &table, const char *machine) {
    printf("%s\n\n%-11s %-6s %-7s %11s  %-14s %11s %7s %7s\n", machine, "program", "size", "place",
           "hycuda, us", "best peer", "us", "speed", "Python");
    if (table.tsv)
        fprintf(table.tsv, "# %s\nprogram\tsize\tplace\thycuda\tpython\tpeer\tbest peer\tverdict\n",
                machine);
}

void add_row(Table &table, const char *program, const char *size, const Result &result) {
    const char *place = PLACE_NAMES[result.place].c_str(), *verdict = result.right ? "" : "WRONG";
    printf("%-11s %-6s %-7s %11.1f  %-14s %11.1f %6.2fx", program, size, place, 1e6 * result.hycuda,
           result.peer_name, 1e6 * result.peer, result.peer / result.hycuda);
    table.from_c[result.place].add(result.peer / result.hycuda);
    if (result.python > 0) {
        printf(" %6.2fx", result.peer / result.python);
        table.from_python[result.place].add(result.peer / result.python);
    }
    printf(" %s\n", verdict);
    fflush(stdout);
    table.wrong += !result.right;
    if (table.tsv)
        fprintf(table.tsv, "%s\t%s\t%s\t%g\t%g\t%g\t%s\t%s\n", program, size, place, result.hycuda,
                result.python, result.peer, result.peer_name, verdict);
}

void print_means(const char *language, const Mean (&means)[PLACES]) {
    for (const Place place : {GPU, MALLOC, CPU, AUTO})
        if (const Mean &mean = means[place]; mean.count > 0)
            printf("%-6s from %-6s: a geometric mean of %.2fx over %d rows, and at least %.2fx\n",
                   PLACE_NAMES[place].c_str(), language, std::exp(mean.logs / mean.count),
                   mean.count, mean.least);
}

void run_race(Table &table, const Program &program, const std::string &size,
              const std::vector<Place> &places, python_binder *python) {
    Race race(program.name, size == "large", places, python);
    try {
        program.race(race);
    } catch (const std::exception &error) {
        printf("%s, %s, FAILED: %s\n", program.name, size.c_str(), error.what());
        table.wrong++;
    }
    for (const Result &result : race.results)
        add_row(table, program.name, size.c_str(), result);
}

int run(const Options &options, python_binder *python) {
    std::string machine;
    const std::vector<Place> places = choose_places(options, machine);
    if (places.empty()) {
        fprintf(stderr, "%s\n", hyc_last_error());
        return 1;
    }
    Table table;
    if (options.tsv)
        table.tsv = fopen(options.tsv, "w");
    if (options.tsv && !table.tsv) {
        perror(options.tsv);
        return 1;
    }
    print_heading(table, machine.c_str());
    for (const Program &program : all_programs)
        for (const std::string &size : SIZES)
            if (wants(options.programs, program.name) && wants(options.sizes, size))
                run_race(table, program, size, places, python);
    puts("");
    print_means("C", table.from_c);
    print_means("Python", table.from_python);
    printf("%d wrong answers\n", table.wrong);
    if (table.tsv)
        fclose(table.tsv);
    return table.wrong > 0;
}

} // namespace
} // namespace programs

int run_programs(int argc, char **argv, python_binder *python) {
    programs::Options options;
    if (programs::parse(options, argc, argv))
        return programs::run(options, python);
    programs::print_usage(argv[0]);
    return 2;
}
