<?xml version="1.0" encoding="ISO-8859-1"?>
<!--note-->
<a>
  <b>&#8364;é</b>
</a>
