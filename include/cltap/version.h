#ifndef CLTAP_VERSION_H
#define CLTAP_VERSION_H

#define CLTAP_VERSION "0.1.0"

#endif
