// Gives a library a source when all of its own are left out.
