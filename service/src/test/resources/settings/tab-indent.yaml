```
transports:
  rc_mlx5:
	mmioMode: db
```
