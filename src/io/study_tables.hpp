#pragma once

#include "epiweave/study.hpp"
#include "io/data_table.hpp"

/// The results of a study as tables. docs/result-file.md describes the columns.
namespace epiweave::tables {

DataTable similarity(const Study& study);
DataTable clusterings(const Study& study, const Annotations& annotations);
DataTable comparison(const Study& study);
DataTable rankings(const Study& study);
DataTable suggestions(const Study& study, const Annotations& annotations);
DataTable hubs(const Study& study);
DataTable monochromatic(const Study& study, const Annotations& annotations);
DataTable complexes(const Study& study);
DataTable accuracy(std::span<const Accuracy> results);

DataTable edges(const Analysis& analysis);
DataTable modules(const Study& study, const Analysis& analysis, const Annotations& annotations);
DataTable enrichment(const Analysis& analysis, const Annotations& annotations);

/// Every table that covers the whole study, by name.
std::vector<std::pair<std::string, DataTable>> overview(const Study& study,
                                                        const Annotations& annotations);

/// The least Jaccard index at which two modules count as the same.
inline constexpr double same_module = 0.5;

/// "M1" for the first.
std::string module_name(std::size_t index);

/// Best first.
std::span<const Enrichment> enrichment_of(const Analysis& analysis, std::size_t module);

/// The other analyses that have the same module.
std::vector<std::size_t> also_found_by(const Study& study, const Analysis& analysis,
                                       std::size_t module);

const Collection::Set& set_of(const Enrichment& enrichment, const Annotations& annotations);

}  // namespace epiweave::tables
