/* The records of a trace, as its readers see them. format.h says how they lie in a file.
 *
 * All is little-endian and 8-byte aligned. Host times are CLOCK_MONOTONIC nanoseconds. Id 0 means
 * none or unknown. Objects, events and sites are numbered apart, each densely from 1.
 */
#ifndef CLTAP_RECORDS_H
#define CLTAP_RECORDS_H

#include "cltap/records/calls.h"
#include "cltap/records/definitions.h"
#include "cltap/records/evidence.h"
#include "cltap/records/head.h"
#include "cltap/records/states.h"

#endif
