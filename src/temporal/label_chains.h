#pragma once

#include <cstddef>

namespace kinema {

/// Arranges classes as Markov chains: one chain of all classes or, if they may overlap, a chain for
/// each. A chain's states are its classes and then background. State indices count through all
/// chains.
struct LabelChains {
  std::size_t class_count = 0;
  bool overlapping = false;

  std::size_t count_chains() const { return overlapping ? class_count : 1; }
  std::size_t count_chain_classes() const { return overlapping ? 1 : class_count; }
  std::size_t count_chain_states() const { return count_chain_classes() + 1; }
  std::size_t count_states() const { return count_chains() * count_chain_states(); }

  std::size_t get_first_state(std::size_t chain) const { return chain * count_chain_states(); }
  std::size_t get_background_state(std::size_t chain) const {
    return get_first_state(chain + 1) - 1;
  }
  std::size_t get_class_state(std::size_t label) const {
    return overlapping ? get_first_state(label) : label;
  }
};

}  // namespace kinema
