/* Declares every parser, and their table. */
#ifndef PARSE_PARSERS_H
#define PARSE_PARSERS_H

#include "parse/parser.h"

#define PARSER(name) extern const struct parser name;
#include "parse/parsers.def"
#undef PARSER

extern const struct parser *const parsers[];
extern const size_t parser_count;

#endif
