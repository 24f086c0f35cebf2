/* Every program's data and OpenMP loop. */
#include "race.hpp"
#include "rows.hpp"

#include <hycuda/kernel.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <omp.h>
#include <span>
#include <utility>

#include "atax/program.hpp"
#include "bfs/program.hpp"
#include "bilateral/program.hpp"
#include "covariance/program.hpp"
#include "fdtd/program.hpp"
#include "fir/program.hpp"
#include "gaussian/program.hpp"
#include "gemm/program.hpp"
#include "hotspot/program.hpp"
#include "kmeans/program.hpp"
#include "lbm/program.hpp"
#include "nas_cg/program.hpp"
#include "nas_ep/program.hpp"
#include "nas_is/program.hpp"
#include "nas_mg/program.hpp"
#include "pathfinder/program.hpp"
#include "spmv/program.hpp"
#include "srad/program.hpp"
#include "tpch_q1/program.hpp"

namespace programs {

const std::vector<Program> all_programs = {
    {"atax", atax::race},
    {"bfs", bfs::race},
    {"bilateral", bilateral::race},
    {"covariance", covariance::race},
    {"fdtd", fdtd::race},
    {"fir", fir::race},
    {"gaussian", gaussian::race},
    {"gemm", gemm::race},
    {"hotspot", hotspot::race},
    {"kmeans", kmeans::race},
    {"lbm", lbm::race},
    {"nas_cg", nas_cg::race},
    {"nas_ep", nas_ep::race},
    {"nas_is", nas_is::race},
    {"nas_mg", nas_mg::race},
    {"pathfinder", pathfinder::race},
    {"spmv", spmv::race},
    {"srad", srad::race},
    {"tpch_q1", tpch_q1::race},
};

} // namespace programs
