/* Has a confined worker find the links in web pages, since those come from anywhere. */
#pragma once
#include "base/web_page.h"

#define LINKS_MODE "--links"

/* Any thread may use it. The worker starts with the first page, and again after it has failed. */
typedef struct LinkFinder LinkFinder;

LinkFinder *link_finder_new(void);
PageReader link_finder_reader(LinkFinder *finder);
void link_finder_free(LinkFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinkFinder, link_finder_free)

/* What both ends do: a message with its size before it. What is taken borrows from the result. */
bool links_put(int socket, const Member *members, const void *message);
GString *links_take(int socket, const Member *members, void *message);
