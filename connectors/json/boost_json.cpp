// Boost.JSON's own source, so that no compiled library of Boost is needed.

#include <boost/json/src.hpp>
