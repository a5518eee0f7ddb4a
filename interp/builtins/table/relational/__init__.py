"""Operations on whole tables: choosing columns and rows, grouping, joining and reshaping."""
