#pragma once

#include <span>
#include <utility>
#include <vector>

#include "common/parallel.hpp"
#include "cpu/source_batch.hpp"

namespace epiweave::cpu {

/// A `Tally` for each worker, so that none waits for another. Worker 0's holds the totals.
class ScoreAccounts {
 public:
  ScoreAccounts(std::size_t workers, std::size_t vertex_count, std::size_t edge_count)
      : vertex_count_(vertex_count), edge_count_(edge_count), accounts_(workers) {
    open(0);
  }

  [[nodiscard]] std::size_t workers() const { return accounts_.size(); }
  [[nodiscard]] Tally totals() { return {accounts_[0].scores, accounts_[0].lost_by_far}; }
  [[nodiscard]] FixedScore total(std::size_t edge) const { return accounts_[0].scores[edge]; }

  Tally open(std::size_t worker) {
    Account& account = accounts_[worker];
    account.scores.resize(edge_count_);
    account.lost_by_far.resize(vertex_count_);
    account.in_use = true;
    return {account.scores, account.lost_by_far};
  }

  /// Moves the other workers' sums into the totals.
  void merge() {
    std::vector<Account*> others;
    for (Account& account : std::span(accounts_).subspan(1)) {
      if (std::exchange(account.in_use, false)) others.push_back(&account);
    }
    const auto merge_part = [&](std::vector<FixedScore> Account::* sums, std::size_t part) {
      std::vector<FixedScore>& total = accounts_[0].*sums;
      const std::size_t first = total.size() * part / others.size();
      const std::size_t last = total.size() * (part + 1) / others.size();
      for (Account* other : others) {
        FixedScore* const from = (other->*sums).data();
        for (std::size_t i = first; i < last; ++i) total[i] += std::exchange(from[i], 0);
      }
    };
    share_out(others.size(), workers(), [&](std::size_t, std::size_t part) {
      merge_part(&Account::scores, part);
      merge_part(&Account::lost_by_far, part);
    });
  }

 private:
  struct alignas(64) Account {
    std::vector<FixedScore> scores;
    std::vector<FixedScore> lost_by_far;
    bool in_use = false;
  };

  std::size_t vertex_count_;
  std::size_t edge_count_;
  std::vector<Account> accounts_;
};

}  // namespace epiweave::cpu
