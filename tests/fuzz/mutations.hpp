#pragma once

#include <random>
#include <string>

/// Changes that keep an input's syntax, so that most inputs get past the parser.
namespace tickgraph::fuzz {

using Random = std::minstd_rand;

/// libFuzzer's own, which know its dictionary.
std::string mutate_bytes(std::string text, Random& random);
/// Puts `other`, or one of its words, in the place of a word.
std::string cross_formulas(const std::string& text, const std::string& other, Random& random);

// These take JSON Lines, and throw if a line is no JSON.

std::string mutate_json(std::string text, Random& random);
/// Gives one of `other`'s values to `text`, if it can in a place like the one that it had.
std::string cross_json(const std::string& text, const std::string& other, Random& random);

} // namespace tickgraph::fuzz
