# Doorbells only: the first thing to try when small messages hang or arrive corrupt.
mmioMode: db
